#include "fault_injection.h"

#include "base/system.h"
#include "base/text.h"

#include <errno.h>
#include <execinfo.h>
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_STACKS = 4096, MAX_HELD = 1024, RUNTIME_ERROR_UNKNOWN = 999 };

static fault_injection planned;
static uint64_t stacks[MAX_STACKS];
static int stack_count;
static const char *target;

void fault_injection_plan(fault_injection plan) {
  planned = plan;
  stack_count = 0;
  target = NULL;
}

int fault_injection_calls_counted(void) {
  return stack_count;
}

const char *fault_injection_target(void) {
  return target;
}

static bool stack_is_new(void) {
  void *frames[32];
  size_t depth = (size_t)backtrace(frames, RU_COUNT(frames));
  uint64_t stack = ru_hash_bytes(RU_HASH_START, frames, depth * sizeof *frames);
  for (int i = 0; i < stack_count; i++)
    if (stacks[i] == stack)
      return false;
  if (stack_count == MAX_STACKS)
    abort();
  stacks[stack_count++] = stack;
  return true;
}

static bool must_fail(const char *call) {
  bool skipped = planned.skips_mpi && strncmp(call, "MPI_", strlen("MPI_")) == 0;
  if (skipped || target || !stack_is_new())
    return false;
  if (stack_count != planned.at && !(planned.name && strcmp(planned.name, call) == 0))
    return false;
  target = call;
  (void)fprintf(stderr, "fault injected at call %d: %s\n", stack_count, call);
  if (planned.action == FAULT_KILL)
    (void)raise(SIGKILL);
  if (planned.action == FAULT_DELAY)
    usleep(1000U * (unsigned)planned.delay_ms);
  errno = ENOMEM;
  return planned.action == FAULT_FAIL;
}

/* Every argument and result of these calls is an integer or a pointer, so one signature forwards
 * them all. A name that the vendor's version lacks stays unresolved, and is never called. */
typedef intptr_t word;
#define PARAMETERS                                                                                 \
  word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k, word l
#define REAL(name) __real_##name(a, b, c, d, e, f, g, h, i, j, k, l)
#define WRAPPER(name)                                                                              \
  __attribute__((weak)) word __real_##name(PARAMETERS);                                            \
  word __wrap_##name(PARAMETERS);                                                                  \
  word __wrap_##name(PARAMETERS)

static struct {
  const char *kind;
  word handle;
} held[MAX_HELD];
static int held_count;

static word hold(const char *kind, word handle) {
  if (held_count == MAX_HELD)
    abort();
  held[held_count].kind = kind;
  held[held_count++].handle = handle;
  return handle;
}

static void release(const char *kind, word handle) {
  for (int i = 0; i < held_count; i++)
    if (held[i].handle == handle && strcmp(held[i].kind, kind) == 0) {
      held[i] = held[--held_count];
      return;
    }
}

const char *fault_injection_leftover(void) {
  return held_count > 0 ? held[0].kind : NULL;
}

#define FAILS_WITHOUT_CALL(name, error)                                                            \
  WRAPPER(name) {                                                                                  \
    return must_fail(#name) ? (error) : REAL(name);                                                \
  }
/* A wait or a release that fails has still used up its handle. */
#define FAILS_AFTER_CALL(name, error)                                                              \
  WRAPPER(name) {                                                                                  \
    bool fails = must_fail(#name);                                                                 \
    word result = REAL(name);                                                                      \
    return fails ? (error) : result;                                                               \
  }
#define ALLOCATES(name, kind)                                                                      \
  WRAPPER(name) {                                                                                  \
    word memory = must_fail(#name) ? 0 : REAL(name);                                               \
    return memory ? hold(kind, memory) : 0;                                                        \
  }
#define OPENS(name, kind)                                                                          \
  WRAPPER(name) {                                                                                  \
    int descriptor = must_fail(#name) ? -1 : (int)REAL(name);                                      \
    return descriptor >= 0 ? hold(kind, descriptor) : -1;                                          \
  }
#define STARTS(name, kind)                                                                         \
  WRAPPER(name) {                                                                                  \
    int error = must_fail(#name) ? EAGAIN : (int)REAL(name);                                       \
    if (!error)                                                                                    \
      hold(kind, *(word *)a);                                                                      \
    return error;                                                                                  \
  }
#define RELEASES(name, kind, type)                                                                 \
  WRAPPER(name) {                                                                                  \
    release(kind, (word)(type)a);                                                                  \
    return REAL(name);                                                                             \
  }

#include "calls.inc"
