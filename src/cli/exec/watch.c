/* runup watch: become the program, with a staging library that only looks on. */
#include "api/preload.h"
#include "base/system.h"
#include "cli/commands.h"
#include "cli/exec/become.h"

#include <stdio.h>
#include <stdlib.h>

static const char help[] =
    "runup watch [--races] -- PROGRAM [ARGUMENT...]\n"
    "  Becomes the program, and says at its end which MPI it has loaded, and which calls got "
    "which\n"
    "  kind of memory. It changes no call. Put it after the launcher's own options.\n"
    "  --races  Also find buffers that the GPU is still writing when MPI gets them. This is slow.";

int watch_main(int argc, char **argv) {
  const char *mode = "summary";
  int at = 1;
  for (ru_span word; next_option(argc, argv, &at, &word);) {
    if (ru_span_is_one_of(word, "--help,-h")) {
      puts(help);
      return EXIT_SUCCESS;
    }
    if (!ru_span_is(word, "--races"))
      return usage_error("watch has no option", argv[at - 1]);
    mode = "races";
  }
  if (at == argc)
    return usage_error("a program must follow", argv[at - 1]);
  restore_cpus();
  setenv("RUNUP_WATCH", mode, 1);
  /* Under `runup stage`, this process has the library too, and staging goes on. */
  if (ru_library_is_loaded("librunup_staging.so"))
    return become(argv + at);
  if (!preload_staging())
    return EXIT_NOT_PREPARED;
  setenv(RU_ONLY_WATCH, "1", 1);
  return become(argv + at);
}
