#include "base/stack.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <ucontext.h>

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

/* The kernel puts the bytes of AT_RANDOM near the top of the main thread's stack, which grows to
 * its limit. Any other stack, a coroutine's too, lies further away than that. */
static bool has_room_on_main_stack(void) {
  const uintptr_t needed = STACK_BYTES / 2;
  const uintptr_t largest_limit = 1 << 30;
  struct rlimit limit;
  uintptr_t used = getauxval(AT_RANDOM) - (uintptr_t)__builtin_frame_address(0);
  return getrlimit(RLIMIT_STACK, &limit) == 0 && used < largest_limit &&
         used + needed < limit.rlim_cur;
}

void ru_run_with_large_stack(void (*work)(void *context), void *context) {
  const size_t bytes = GUARD_BYTES + STACK_BYTES;
  char *memory = MAP_FAILED;
  if (!has_room_on_main_stack())
    memory = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  if (memory == MAP_FAILED ||
      mprotect(memory + GUARD_BYTES, STACK_BYTES, PROT_READ | PROT_WRITE) != 0 ||
      !run_on(memory + GUARD_BYTES, work, context))
    work(context);
  if (memory != MAP_FAILED)
    munmap(memory, bytes);
}
