/* runup exec: plan the rank's device, show it to the program, and become the program. */
#include "cli/commands.h"

#include "base/text.h"
#include "runtime/kokkos_variables.h"
#include "vendor/masks.h"

#include <errno.h>
#include <runup/runup.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char help[] =
    "runup exec [--keep-peers] [--staging] -- PROGRAM [ARGUMENT...]\n"
    "  Plans this rank's device, hides the others, and becomes the program. Put it after the\n"
    "  launcher's own options.\n"
    "  --keep-peers  Hide none, as transfers between a node's GPUs may need, and order them so\n"
    "                that the planned one is number \"local rank modulo count\".\n"
    "  --staging     Copy the device buffers that MPI cannot carry through host memory.";

/* As env(1) has them, so that they stand out from the program's own. */
enum { EXIT_NOT_PLACED = 125, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

/* Under OMP_PROC_BIND, the OpenMP runtime that Kokkos brings pins this process to one CPU as it
 * loads. The program must get the launcher's CPUs, so they are noted before any library starts. */
static cpu_set_t launchers_cpus[8];
static bool cpus_noted;

static void note_cpus(void) {
  cpus_noted = sched_getaffinity(0, sizeof launchers_cpus, launchers_cpus) == 0;
}

__attribute__((section(".preinit_array"),
               used)) static void (*const before_libraries)(void) = note_cpus;

static void restore_cpus(void) {
  if (cpus_noted)
    (void)sched_setaffinity(0, sizeof launchers_cpus, launchers_cpus);
}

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

static bool show_device(const runup_info *info, bool keep_peers) {
  const runup_device *device = info->self->device;
  const ru_vendor *vendor = ru_vendor_of_backend(info->backend);
  ru_masks masks = ru_masks_read(vendor, ru_environ());
  int local_rank = info->self->local_rank;
  int position = keep_peers && local_rank > 0 ? local_rank % device->count : 0;
  char mask[RU_MASK_SIZE];
  if (!ru_compose_mask(&masks, device->count, device->index, position, keep_peers, mask)) {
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

static bool place(bool keep_peers) {
  bool placed = runup_choose(NULL) == RUNUP_OK;
  if (!placed)
    (void)fprintf(stderr, "%s\n", runup_last_error());
  else if (runup_query()->self->device)
    placed = show_device(runup_query(), keep_peers);
  runup_finalize();
  return placed;
}

static int become(char **program) {
  execvp(program[0], program);
  int cause = errno;
  (void)fprintf(stderr, "runup: cannot run '%s': %s.\n", ru_printable(program[0]).text,
                strerror(cause));
  return cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

int exec_main(int argc, char **argv) {
  bool keep_peers = false;
  bool stages = false;
  int at = 1;
  while (at < argc && *ru_trim(argv[at]).start == '-') {
    ru_span word = ru_trim(argv[at++]);
    if (ru_span_is(word, "--"))
      break;
    if (ru_span_is_one_of(word, "--help,-h")) {
      puts(help);
      return EXIT_SUCCESS;
    }
    if (ru_span_is(word, "--keep-peers"))
      keep_peers = true;
    else if (ru_span_is(word, "--staging"))
      stages = true;
    else
      return usage_error("exec has no option", argv[at - 1]);
  }
  if (at == argc)
    return usage_error("a program must follow", argv[at - 1]);
  restore_cpus();
  if (!place(keep_peers) || (stages && !preload_staging()))
    return EXIT_NOT_PLACED;
  return become(argv + at);
}
