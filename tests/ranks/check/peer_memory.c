/* Preloaded: makes the kernel seem to have NVIDIA's GPUDirect RDMA module. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

int access(const char *path, int mode) {
  return strcmp(path, "/sys/module/nvidia_peermem") == 0 ? 0 : faccessat(AT_FDCWD, path, mode, 0);
}
