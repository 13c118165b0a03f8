#include "hook/late_mask.h"

#include "findings/log.h"
#include "launcher/launcher.h"
#include "placement/devices/devices.h"
#include "vendor/masks.h"

#include <mpi.h>
#include <stdio.h>

static struct {
  uint64_t masks; /* their hash */
  int unmasked_ordinals[RU_MAX_DEVICES];
  int rank, size;
} at_start;

static uint64_t hash_of(ru_masks masks) {
  return ru_hash(ru_hash(RU_HASH_START, masks.driver ? masks.driver : "unset"),
                 masks.runtime ? masks.runtime : "unset");
}

/* A program that sets a mask either takes its first device, or stays on the one that it has. */
static bool mask_names_device(ru_masks masks, int ordinal) {
  int device = at_start.unmasked_ordinals[ordinal];
  return device >= 0 && (ru_unmasked_ordinal(&masks, 0) == device ||
                         ru_unmasked_ordinal(&masks, ordinal) == device);
}

/* A program that hides every device is keeping a child process off the GPUs. */
static bool hides_all(const char *mask) {
  return mask && (ru_trim(mask).length == 0 || *ru_trim(mask).start == '-');
}

static void warn(int ordinal) {
  char seen[RU_SENTENCES_SIZE] = "The program changed its list of visible GPUs after MPI_Init:";
  if (!ru_append_masks(ru_backend, ru_environ(), seen, sizeof seen))
    RU_APPEND(seen, " it is unset");
  RU_APPEND(
      seen,
      ". runup's hook library had started %s by then, so that had no effect. %s has run on device "
      "%d of those that it saw at first, and other ranks may have too.",
      ru_backend->runtime, ru_backend->tiles ? "Unless it named another, the rank" : "The rank",
      ordinal);
  (void)fputs(
      ru_lone_message(
          RU_MASK_IGNORED, RUNUP_SEVERITY_WARNING, "end MPI", at_start.rank, seen,
          "Run this program without librunup_hook.so, or set that variable before MPI_Init.")
          .text,
      stderr);
}

static int compare_masks(MPI_Comm self, int key, void *value, void *context) {
  (void)self, (void)key, (void)value, (void)context;
  ru_masks masks = ru_masks_read(ru_backend, ru_environ());
  if (hash_of(masks) == at_start.masks || hides_all(masks.driver) || hides_all(masks.runtime) ||
      !ru_is_sampled_rank(at_start.rank, at_start.size))
    return MPI_SUCCESS;
  /* Where the runtime has no current device, the program has not followed runup's choice. */
  int ordinal = !ru_backend->tiles && ru_device_current() > 0 ? ru_device_current() : 0;
  ru_launch launch = ru_launch_read(ru_environ(), NULL);
  static int notice = -1; /* it stays open, since the node's other ranks may end later */
  if (ordinal < RU_MAX_DEVICES && !mask_names_device(masks, ordinal) &&
      ru_is_first_on_node(ru_sibling_key(&launch), "late mask", &notice))
    warn(ordinal);
  return MPI_SUCCESS;
}

/* MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF, so nothing need be wrapped. */
void ru_watch_for_late_mask(void) {
  const runup_info *info = runup_query();
  if (!info->self->device)
    return;
  ru_masks masks = ru_masks_read(ru_backend, ru_environ());
  at_start.masks = hash_of(masks);
  for (int ordinal = 0; ordinal < info->self->device->count; ordinal++)
    at_start.unmasked_ordinals[ordinal] = ru_unmasked_ordinal(&masks, ordinal);
  at_start.rank = info->self->rank;
  at_start.size = info->size;
  int key = MPI_KEYVAL_INVALID;
  if (PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, compare_masks, &key, NULL) != MPI_SUCCESS)
    return;
  PMPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
  PMPI_Comm_free_keyval(&key);
}
