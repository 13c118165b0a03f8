/* A caller built when runup_options had only its first fields. Its struct ends where a page that
 * cannot be read begins, so the library faults if it looks further. */
#include <runup/runup.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct early_options {
  size_t size;
  int gpu;
  int sharing;
} early_options;

int main(int argc, char **argv) {
  size_t page = (size_t)sysconf(_SC_PAGESIZE);
  char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED || mprotect(pages + page, page, PROT_NONE) != 0)
    return 1;
  early_options *options = (early_options *)(pages + page) - 1;
  *options = (early_options){.size = sizeof *options, .gpu = RUNUP_GPU_OFF};

  runup_status status = runup_init(&argc, &argv, (const runup_options *)options);
  int obeyed = !runup_has(RUNUP_CAP_DEVICE);
  printf("status %d %s; the GPU is %s\n", status, runup_last_error(), obeyed ? "off" : "on");
  return runup_finalize() != RUNUP_OK || status != RUNUP_OK || !obeyed;
}
