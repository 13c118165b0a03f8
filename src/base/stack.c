#include "base/stack.h"

#include <stdbool.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

enum { STACK_BYTES = 2 << 20, GUARD_BYTES = 1 << 20 };

/* makecontext cannot pass pointers. */
static _Thread_local void (*pending_work)(void *context);
static _Thread_local void *pending_context;

static void run_pending_work(void) {
  pending_work(pending_context);
}

static bool run_on(char *stack, void (*work)(void *context), void *context) {
  ucontext_t caller;
  ucontext_t callee;
  pending_work = work;
  pending_context = context;
  if (getcontext(&callee) != 0)
    return false;
  callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
  callee.uc_link = &caller;
  makecontext(&callee, run_pending_work, 0);
  return swapcontext(&caller, &callee) == 0;
}

void ru_run_with_large_stack(void (*work)(void *context), void *context) {
  const size_t bytes = GUARD_BYTES + STACK_BYTES;
  char *memory = MAP_FAILED;
  if (syscall(SYS_gettid) != getpid())
    memory = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  if (memory == MAP_FAILED ||
      mprotect(memory + GUARD_BYTES, STACK_BYTES, PROT_READ | PROT_WRITE) != 0 ||
      !run_on(memory + GUARD_BYTES, work, context))
    work(context);
  if (memory != MAP_FAILED)
    munmap(memory, bytes);
}
