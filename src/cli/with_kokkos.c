/* Hands over to the command that has Kokkos. CMakeLists.txt says why there can be two. */
#include "cli/commands.h"

#ifdef KOKKOS_COMMAND
#include "base/text.h"
#include "device/device.h"

#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void become_command_with_kokkos(char **argv) {
  if (!dlopen(ru_backend->driver_library, RTLD_LAZY))
    return;
  char self[PATH_MAX] = "";
  char path[PATH_MAX] = KOKKOS_COMMAND;
  if (readlink("/proc/self/exe", self, sizeof self - 1) > 0) {
    RU_FORMAT(path, "%s/%s", dirname(self), KOKKOS_COMMAND);
    execv(path, argv);
  }
  const char *cause = strerror(errno);
  ru_make_printable(path);
  (void)fprintf(stderr, "runup: %s cannot be run (%s), so Kokkos is left out.\n", path, cause);
}
#else
void become_command_with_kokkos(char **argv) {
  (void)argv;
}
#endif
