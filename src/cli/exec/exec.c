/* runup exec: plan the rank's device, show it to the program, and become the program. */
#include "cli/commands.h"
#include "cli/exec/become.h"

#include "api/own_tools.h"
#include "base/text.h"
#include "runtime/kokkos_variables.h"
#include "vendor/masks.h"

#include <runup/runup.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "runup exec [--keep-peers] [--staging] -- PROGRAM [ARGUMENT...]\n"
    "  Plans this rank's device, hides the others, and becomes the program. Put it after the\n"
    "  launcher's own options. It obeys RUNUP_DEVICES_PER_RANK and the RUNUP_*_BIND settings.\n"
    "  --keep-peers  Hide none, as transfers between a node's GPUs may need, and order them so\n"
    "                that the planned one is number \"local rank modulo count\".\n"
    "  --staging     Copy the device buffers that MPI cannot carry through host memory.";

/* The numbers in these variables count among the devices that runup saw, so the new mask would make
 * them wrong. */
static void renumber_choices(int position, bool keep_peers) {
  static const char *const defaults[] = {"KOKKOS_DEVICE_ID", "ACC_DEVICE_NUM",
                                         "OMP_DEFAULT_DEVICE"};
  unsetenv("RUNUP_DEVICE_MAP");
  unsetenv("KOKKOS_VISIBLE_DEVICES");
  ru_unset_kokkos_device_rules();
  char number[16];
  RU_FORMAT(number, "%d", position);
  for (int i = 0; i < RU_COUNT(defaults); i++)
    if (keep_peers || getenv(defaults[i]))
      setenv(defaults[i], number, 1);
}

static int count_devices(const runup_rank *self) {
  int count = 0;
  while (self->devices[count])
    count++;
  return count;
}

static bool is_own(const runup_rank *self, int ordinal) {
  for (const runup_device *const *device = self->devices; *device; device++)
    if ((*device)->index == ordinal)
      return true;
  return false;
}

/* The rank's own devices come at 0 and on, and then the others, in their turn after its first. */
static int device_at(const runup_rank *self, int place) {
  int own_count = count_devices(self);
  if (place < own_count)
    return self->devices[place]->index;
  int ordinal = self->device->index;
  for (int left = place - own_count; left >= 0; left -= !is_own(self, ordinal))
    ordinal = (ordinal + 1) % self->device->count;
  return ordinal;
}

/* It shows the rank's devices from `position` on. */
static bool compose_mask(const ru_masks *masks, const runup_rank *self, int position,
                         bool keep_peers, char mask[RU_MASK_SIZE]) {
  int count = self->device->count;
  if (!self->devices[1])
    return ru_compose_mask(masks, count, self->device->index, position, keep_peers, mask);
  mask[0] = '\0';
  for (int place = 0; place < (keep_peers ? count : count_devices(self)); place++) {
    char entry[RU_MASK_SIZE];
    int ordinal = device_at(self, (count + place - position) % count);
    if (!ru_compose_mask(masks, count, ordinal, 0, false, entry))
      return false;
    ru_append(mask, RU_MASK_SIZE, "%s%s", place ? "," : "", entry);
  }
  return strlen(mask) < RU_MASK_SIZE - 1;
}

static bool show_tiles(const ru_vendor *vendor, const runup_rank *self, bool keep_peers) {
  ru_text paths = {""};
  for (const runup_device *const *device = self->devices; *device; device++) {
    char for_mask[16];
    runup_tool_path_for_mask((*device)->index, for_mask, sizeof for_mask);
    RU_APPEND(paths.text, "%s%s", paths.text[0] ? "," : "",
              keep_peers ? (*device)->path : for_mask);
  }
  if (!vendor->tiles->show(paths.text, self->device->count, keep_peers)) {
    (void)fprintf(
        stderr,
        "runup: %s does not list the %d devices that the runtime shows. Correct or unset it.\n",
        vendor->masks[0], self->device->count);
    return false;
  }
  renumber_choices(0, false);
  return true;
}

static bool show_devices(const runup_info *info, bool keep_peers) {
  const runup_rank *self = info->self;
  const runup_device *device = self->device;
  const ru_vendor *vendor = ru_vendor_of_backend(info->backend);
  if (vendor->tiles)
    return show_tiles(vendor, self, keep_peers);
  ru_masks masks = ru_masks_read(vendor, ru_environ());
  int turn = keep_peers && self->local_rank > 0 ? self->local_rank % device->count : 0;
  int position = turn * count_devices(self) % device->count;
  char mask[RU_MASK_SIZE];
  if (!compose_mask(&masks, self, position, keep_peers, mask)) {
    (void)fprintf(stderr,
                  "runup: the *_VISIBLE_DEVICES variables do not list the %d devices that the "
                  "runtime shows, or need more than %d bytes. Correct or unset them.\n",
                  device->count, RU_MASK_SIZE);
    return false;
  }
  /* Only the driver's mask is left, since OpenMP and OpenACC runtimes may ignore the others. */
  for (const char *const *name = vendor->masks; *name; name++)
    unsetenv(*name);
  setenv(masks.driver_variable, mask, 1);
  renumber_choices(position, keep_peers);
  return true;
}

static bool has_taken_cores(const runup_info *info) {
  for (const runup_finding *const *finding = info->findings; *finding; finding++)
    if (strcmp((*finding)->id, "cpu-bind-failed") == 0)
      return false;
  return ru_span_is(ru_trim(getenv("RUNUP_CPU_BIND")), "near-device");
}

static bool is_set(const char *name) {
  return ru_env_value(ru_environ(), name) != NULL;
}

static void fit_openmp_to_cores(void) {
  cpu_set_t cpus[CPU_SETS];
  if (!is_set("OMP_NUM_THREADS") && sched_getaffinity(0, sizeof cpus, cpus) == 0) {
    char count[16];
    RU_FORMAT(count, "%d", CPU_COUNT_S(sizeof cpus, cpus));
    setenv("OMP_NUM_THREADS", count, 1);
  }
  if (!is_set("OMP_PLACES") && !is_set("GOMP_CPU_AFFINITY") && !is_set("KMP_AFFINITY") &&
      !ru_span_is(ru_trim(getenv("OMP_PROC_BIND")), "false"))
    setenv("OMP_PLACES", "cores", 1);
  /* A program that calls runup itself would find OpenMP's places fixed, and warn of that. */
  setenv("RUNUP_CPU_BIND", "keep", 1);
}

static bool place(bool keep_peers, bool stages) {
  runup_options options = RUNUP_OPTIONS_INIT;
  if (stages && RUNUP_HAVE_STAGING)
    options.gpu = RUNUP_GPU_OPTIONAL; /* as in the staging library */
  /* Asking for one device silences the note on those that are hidden, and here none is. */
  options.devices_per_rank = keep_peers ? 1 : 0;
  bool placed = runup_choose(&options) == RUNUP_OK;
  if (!placed) {
    (void)fprintf(stderr, "%s\n", runup_last_error());
  } else if (runup_query()->self->device) {
    placed = show_devices(runup_query(), keep_peers);
    if (has_taken_cores(runup_query()))
      fit_openmp_to_cores();
  }
  runup_finalize();
  return placed;
}

int exec_main(int argc, char **argv) {
  bool keep_peers = false;
  bool stages = false;
  const command_flag flags[] = {{"--keep-peers", &keep_peers}, {"--staging", &stages}, {0}};
  int status = EXIT_SUCCESS;
  char **program = find_program(argc, argv, "exec", help, flags, &status);
  if (!program)
    return status;
  restore_cpus();
  if (!place(keep_peers, stages) || (stages && !preload_staging()))
    return EXIT_NOT_PREPARED;
  return become(program);
}
