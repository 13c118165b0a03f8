/* runup stage: become the program, with the staging library and nothing else. */
#include "cli/commands.h"
#include "cli/exec/become.h"

#include <stdlib.h>

static const char help[] =
    "runup stage [--claim] -- PROGRAM [ARGUMENT...]\n"
    "  Becomes the program, and copies the device buffers of its messages, collectives and file\n"
    "  I/O through host memory. It chooses no device, starts no GPU and tries no transfer. Put it\n"
    "  after the launcher's own options.\n"
    "  --claim  Make MPI's queries for GPU support answer yes, for a program that asks first.";

int stage_main(int argc, char **argv) {
  bool claims = false;
  const command_flag flags[] = {{"--claim", &claims}, {0}};
  int status = EXIT_SUCCESS;
  char **program = find_program(argc, argv, "stage", help, flags, &status);
  if (!program)
    return status;
  restore_cpus();
  if (claims)
    setenv("RUNUP_CLAIM", "yes", 1);
  setenv("RUNUP_HOOK", "off", 1);
  return preload_staging() ? become(program) : EXIT_NOT_PREPARED;
}
