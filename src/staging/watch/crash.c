#include "staging/watch/crash.h"

#include "base/system.h"
#include "findings/findings.h"
#include "guard/crash_guard.h"
#include "staging/messages.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGABRT};
static struct sigaction previous[RU_COUNT(fatal_signals)];
static int rank;
static pid_t process;

/* MPI may touch the buffer of a request in any later call, so the latest ones are remembered. */
enum { REMEMBERED = 64 };
static struct {
  const char *_Atomic call;
  atomic_uintptr_t start, bytes;
} latest[REMEMBERED];
static atomic_uint next_place;

static _Thread_local const char *current_call;

/* The CPU can use managed memory, and some drivers mend the faults that this takes. */
void ru_crash_watch_enter(const char *call, const ru_pointer_info *memory) {
  if (memory->kind == RU_HOST_MEMORY || memory->kind == RU_MANAGED_MEMORY)
    return;
  /* Two threads may take the same place, which is cheaper than to keep them apart. */
  unsigned at = atomic_load_explicit(&next_place, memory_order_relaxed) % REMEMBERED;
  atomic_store_explicit(&next_place, at + 1, memory_order_relaxed);
  atomic_store_explicit(&latest[at].start, memory->start, memory_order_relaxed);
  atomic_store_explicit(&latest[at].bytes, memory->bytes, memory_order_relaxed);
  atomic_store_explicit(&latest[at].call, call, memory_order_relaxed);
  current_call = call;
}

void ru_crash_watch_leave(void) {
  current_call = NULL;
}

static const char *call_with(uintptr_t address) {
  for (unsigned age = 1; age <= REMEMBERED; age++) {
    unsigned at = (next_place - age) % REMEMBERED;
    if (address - latest[at].start < latest[at].bytes)
      return latest[at].call;
  }
  return NULL;
}

static void explain(const char *call) {
  static atomic_flag has_explained = ATOMIC_FLAG_INIT;
  char seen[160];
  if (!call || getpid() != process || atomic_flag_test_and_set(&has_explained))
    return;
  if (call == current_call)
    RU_FORMAT(seen, "The process has died in %s, which has device memory.", call);
  else
    RU_FORMAT(seen, "The CPU has touched device memory that an earlier %s gave to MPI.", call);
  ru_write_fatal_message(
      ru_lone_message(RU_DEVICE_MPI_CRASH, RUNUP_SEVERITY_ERROR, call, rank, seen,
                      "`runup doctor` tells whether MPI carries device buffers, and `runup stage` "
                      "copies them through the host.")
          .text);
}

static void handle(int number, siginfo_t *info, void *context) {
  const struct sigaction *before = previous;
  for (int i = 0; i < RU_COUNT(fatal_signals); i++)
    if (fatal_signals[i] == number)
      before = &previous[i];
  bool has_handler = before->sa_handler != SIG_DFL && before->sa_handler != SIG_IGN;
  bool is_fault = info->si_code > 0;
  const char *call = is_fault ? call_with((uintptr_t)info->si_addr) : NULL;
  /* The earlier handler may mend a fault on other memory, as those of virtual machines do. */
  explain(call || (is_fault && has_handler) ? call : current_call);
  if (has_handler) {
    ru_call_signal_handler(before, number, info, context);
    return;
  }
  sigaction(number, before, NULL);
  if (!is_fault)
    (void)raise(number);
}

void ru_crash_watch_begin(void) {
  struct sigaction own = {.sa_sigaction = handle, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  rank = ru_world_rank();
  process = getpid();
  for (int i = 0; i < RU_COUNT(fatal_signals); i++) {
    sigaction(fatal_signals[i], NULL, &previous[i]);
    sigaction(fatal_signals[i], &own, NULL);
  }
}
