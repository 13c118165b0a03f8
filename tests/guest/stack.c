/* Starts up on a thread whose stack is filled with a known byte, and compares the depth that runup
 * has reached with the depth of MPI_Init_thread alone. */
#include "expect.h"

#include <dlfcn.h>
#include <mpi.h>
#include <pthread.h>

enum { STACK_BYTES = 1 << 20, UNUSED = 0x5a, ALLOWED = 24 << 10, RED_ZONE = 512 };

static _Alignas(4096) char stack[STACK_BYTES];
static char *deepest = stack + STACK_BYTES;
static long by_mpi, by_runup;

static char *deepest_used(void) {
  char *at = stack;
  while (*at == UNUSED)
    at++;
  deepest = at < deepest ? at : deepest;
  return at;
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
  __typeof__(MPI_Init_thread) *next = NULL;
  *(void **)&next = dlsym(RTLD_NEXT, "MPI_Init_thread");
  char *here = __builtin_frame_address(0);
  for (volatile char *at = deepest_used(); at < here - RED_ZONE; at++)
    *at = UNUSED;
  int result = next(argc, argv, required, provided);
  by_mpi = here - deepest_used();
  return result;
}

static void *start_and_end(void *unused) {
  char *here = __builtin_frame_address(0);
  runup_options options = RUNUP_OPTIONS_INIT;
  options.kokkos = RUNUP_KOKKOS_LEAVE;
  EXPECT(runup_init(NULL, NULL, &options) == RUNUP_OK);
  deepest_used();
  by_runup = here - deepest;
  EXPECT(runup_finalize() == RUNUP_OK);
  return unused;
}

int main(void) {
  memset(stack, UNUSED, sizeof stack);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, stack, sizeof stack);
  pthread_t thread;
  if (EXPECT(pthread_create(&thread, &attributes, start_and_end, NULL) == 0))
    pthread_join(thread, NULL);
  printf("stack: %ld KiB with runup, %ld KiB in MPI_Init_thread\n", by_runup >> 10, by_mpi >> 10);
  EXPECT(by_mpi > 0 && by_runup <= by_mpi + ALLOWED);
  return test_status();
}
