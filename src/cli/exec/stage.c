/* runup stage: become the program, with the staging library and nothing else. */
#include "cli/commands.h"
#include "cli/exec/become.h"

#include <stdio.h>
#include <stdlib.h>

static const char help[] =
    "runup stage [--claim] -- PROGRAM [ARGUMENT...]\n"
    "  Becomes the program, and copies the device buffers of its messages, collectives and file\n"
    "  I/O through host memory. It chooses no device, starts no GPU and tries no transfer. Put it\n"
    "  after the launcher's own options.\n"
    "  --claim  Make MPI's queries for GPU support answer yes, for a program that asks first.";

int stage_main(int argc, char **argv) {
  int at = 1;
  for (ru_span word; next_option(argc, argv, &at, &word);) {
    if (ru_span_is_one_of(word, "--help,-h")) {
      puts(help);
      return EXIT_SUCCESS;
    }
    if (!ru_span_is(word, "--claim"))
      return usage_error("stage has no option", argv[at - 1]);
    setenv("RUNUP_CLAIM", "yes", 1);
  }
  if (at == argc)
    return usage_error("a program must follow", argv[at - 1]);
  restore_cpus();
  setenv("RUNUP_HOOK", "off", 1);
  return preload_staging() ? become(argv + at) : EXIT_NOT_PREPARED;
}
