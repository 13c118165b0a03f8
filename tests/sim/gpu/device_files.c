/* The driver's device files, as euidaccess finds them. */
#include "core.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct {
  const char *variable;
  int error;
} faults[] = {
    {"SIM_FILE_MISSING", ENOENT}, {"SIM_FILE_FORBIDDEN", EACCES}, {"SIM_FILE_WITHHELD", EPERM}};
enum { FAULT_COUNT = sizeof faults / sizeof *faults };

bool sim_has_bad_device_file(void) {
  for (int i = 0; i < FAULT_COUNT; i++)
    if (sim_setting(faults[i].variable))
      return true;
  return false;
}

static bool is_named(const char *path, size_t length, const char *name) {
  return name && strlen(name) == length && strncmp(path, name, length) == 0;
}

int euidaccess(const char *name, int type) {
  bool has_render_nodes = SIM_IS_HIP || SIM_IS_LEVEL_ZERO;
  bool is_ours = has_render_nodes
                     ? strcmp(name, "/dev/kfd") == 0 || strstr(name, "/dev/dri/renderD") == name
                     : strstr(name, "/dev/nvidia") == name;
  if (!is_ours)
    return faccessat(AT_FDCWD, name, type, AT_EACCESS);
  size_t length = strcspn(name, "0123456789");
  long index = name[length] ? strtol(name + length, NULL, 10) - (has_render_nodes ? 128 : 0) : 0;
  int error = index < sim_number("SIM_DEVICES", 4) ? 0 : ENOENT;
  for (int i = 0; !error && i < FAULT_COUNT; i++)
    if (is_named(name, length, sim_setting(faults[i].variable)))
      error = faults[i].error;
  if (error)
    errno = error;
  return error ? -1 : 0;
}
