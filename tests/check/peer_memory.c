/* Preloaded: makes the kernel seem to have the GPUDirect RDMA module that TEST_MODULE names. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int access(const char *path, int mode) {
  const char *name = getenv("TEST_MODULE");
  char module[128];
  (void)snprintf(module, sizeof module, "/sys/module/%s", name ? name : "nvidia_peermem");
  return strcmp(path, module) == 0 ? 0 : faccessat(AT_FDCWD, path, mode, 0);
}
