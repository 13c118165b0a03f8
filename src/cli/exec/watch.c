/* runup watch: become the program, with a staging library that only looks on. */
#include "api/preload.h"
#include "base/system.h"
#include "cli/commands.h"
#include "cli/exec/become.h"

#include <stdlib.h>

static const char help[] =
    "runup watch [--races] -- PROGRAM [ARGUMENT...]\n"
    "  Becomes the program, and says at its end which MPI it has loaded, and which calls got "
    "which\n"
    "  kind of memory. It changes no call. Put it after the launcher's own options.\n"
    "  --races  Also find buffers that the GPU is still writing when MPI gets them. This is slow.";

int watch_main(int argc, char **argv) {
  bool races = false;
  const command_flag flags[] = {{"--races", &races}, {0}};
  int status = EXIT_SUCCESS;
  char **program = find_program(argc, argv, "watch", help, flags, &status);
  if (!program)
    return status;
  restore_cpus();
  setenv("RUNUP_WATCH", races ? "races" : "summary", 1);
  /* Under `runup stage`, this process has the library too, and staging goes on. */
  if (ru_library_is_loaded("librunup_staging.so"))
    return become(program);
  if (!preload_staging())
    return EXIT_NOT_PREPARED;
  setenv(RU_ONLY_WATCH, "1", 1);
  return become(program);
}
