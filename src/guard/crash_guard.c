#include "guard/crash_guard.h"

#include "base/system.h"
#include "base/text.h"
#include "guard/watchdog.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE};

/* A library that installs its handler while ours is in place may keep calling ours for the rest of
 * the process. If we installed the same function again, the two would call each other in a loop. So
 * there are several slots, each with its own handler function, and such a slot is never reused. */
enum { SIGNALS = RU_COUNT(fatal_signals), SLOTS = 8 };
static struct sigaction previous[SLOTS][SIGNALS];
static int slot;
static bool installed;
static pthread_t guarded_thread;
static const struct ru_call_record *guarded_calls;
static char fatal_message[RU_MESSAGE_SIZE];
static char message_on_abort[RU_MESSAGE_SIZE];
static char message_in_mpi[RU_MESSAGE_SIZE];
static atomic_bool has_message, expects_faults;

typedef struct range {
  void *_Atomic start;
  atomic_size_t bytes;
} range;
static range covered, openable;

static bool is_fault(const siginfo_t *info) {
  return info && info->si_code > 0;
}

static bool faults_within(const siginfo_t *info, const range *memory) {
  return is_fault(info) && (uintptr_t)info->si_addr - (uintptr_t)memory->start < memory->bytes;
}

static bool opens_pages(int number, const siginfo_t *info) {
  return number == SIGSEGV && faults_within(info, &openable) && info->si_code == SEGV_ACCERR &&
         mprotect(openable.start, openable.bytes, PROT_READ | PROT_WRITE) == 0;
}

static bool is_guarded_thread(void) {
  return has_message && pthread_equal(pthread_self(), guarded_thread);
}

static bool is_guarded(const siginfo_t *info) {
  bool from_another_process = info && info->si_code <= 0 && info->si_pid != getpid();
  return faults_within(info, &covered) || (is_guarded_thread() && !from_another_process);
}

static bool is_in(ru_callee callee) {
  return ru_latest_call(guarded_calls).callee == callee;
}

static void print_message(int number) {
  if (!atomic_exchange(&has_message, false))
    return;
  ru_watchdog_note_crash(); /* in case the previous handler returns, or waits for a debugger */
  if (number == SIGABRT && message_on_abort[0])
    ru_write_fatal_message(message_on_abort);
  else
    ru_write_fatal_message(message_in_mpi[0] && is_in(RU_CALLEE_RANKS) ? message_in_mpi
                                                                       : fatal_message);
}

void ru_call_signal_handler(const struct sigaction *action, int number, siginfo_t *info,
                            void *context) {
  sigset_t itself;
  sigemptyset(&itself);
  sigaddset(&itself, number);
  if (action->sa_flags & SA_NODEFER)
    pthread_sigmask(SIG_UNBLOCK, &itself, NULL);
  pthread_sigmask(SIG_BLOCK, &action->sa_mask, NULL);
  if (action->sa_flags & SA_RESETHAND)
    (void)signal(number, SIG_DFL);
  if (action->sa_flags & SA_SIGINFO)
    action->sa_sigaction(number, info, context);
  else
    action->sa_handler(number);
}

static bool is_about_to_kill(int number) {
  struct sigaction now;
  return sigaction(number, NULL, &now) == 0 && now.sa_handler == SIG_DFL;
}

static void handle(const struct sigaction *before, int number, siginfo_t *info, void *context) {
  bool guarded = is_guarded(info);
  bool has_handler = before->sa_handler != SIG_DFL && before->sa_handler != SIG_IGN;
  /* A virtual machine faults on purpose in its callbacks, and a garbage collector on any page that
   * it has closed. But in a transfer, a closed page is most likely device memory. */
  bool touches_closed_page = is_fault(info) && number == SIGSEGV && info->si_code == SEGV_ACCERR;
  bool may_be_meant = guarded && ((is_fault(info) && is_in(RU_CALLEE_PROGRAM)) ||
                                  (touches_closed_page && (expects_faults || covered.bytes == 0)));
  if (guarded && !(has_handler && may_be_meant))
    print_message(number); /* first, since the handler may not return */
  if (has_handler) {
    ru_call_signal_handler(before, number, info, context);
    if (guarded && is_about_to_kill(number))
      print_message(number);
    return;
  }
  if (!guarded && !is_fault(info) && before->sa_handler == SIG_IGN)
    return;
  sigaction(number, before, NULL);
  /* A fault happens again on return, with its true address. A signal that was sent does not. */
  if (!is_fault(info))
    (void)raise(number);
}

static void pass_on(int own_slot, int number, siginfo_t *info, void *context) {
  int saved_errno = errno;
  for (int i = 0; i < SIGNALS; i++)
    if (fatal_signals[i] == number && !opens_pages(number, info))
      handle(&previous[own_slot][i], number, info, context);
  errno = saved_errno;
}

/* Some libraries give up on a transfer by calling exit. */
__attribute__((destructor)) static void print_message_at_exit(void) {
  if (ru_watchdog_is_armed() && is_guarded_thread() && is_in(RU_CALLEE_RANKS))
    print_message(0);
}

#define HANDLER(own_slot)                                                                          \
  static void handler_##own_slot(int number, siginfo_t *info, void *context) {                     \
    pass_on(own_slot, number, info, context);                                                      \
  }
HANDLER(0)
HANDLER(1)
HANDLER(2)
HANDLER(3)
HANDLER(4)
HANDLER(5)
HANDLER(6)
HANDLER(7)
static void (*const handlers[SLOTS])(int, siginfo_t *, void *) = {
    handler_0, handler_1, handler_2, handler_3, handler_4, handler_5, handler_6, handler_7};

void ru_crash_guard_begin(void) {
  guarded_thread = pthread_self();
  guarded_calls = ru_own_call_record();
  if (installed || slot == SLOTS)
    return;
  struct sigaction ours = {.sa_sigaction = handlers[slot], .sa_flags = SA_SIGINFO | SA_ONSTACK};
  /* In two steps, since another thread may fault as soon as the handler is in place. */
  for (int i = 0; i < SIGNALS; i++) {
    sigaction(fatal_signals[i], NULL, &previous[slot][i]);
    sigaction(fatal_signals[i], &ours, NULL);
  }
  installed = true;
}

void ru_crash_guard_set_message(const char *message) {
  has_message = false;
  RU_FORMAT(fatal_message, "%s", message);
  message_on_abort[0] = message_in_mpi[0] = '\0';
  has_message = true;
}

void ru_crash_guard_set_abort_message(const char *message) {
  RU_FORMAT(message_on_abort, "%s", message);
}

void ru_crash_guard_set_mpi_message(const char *message) {
  RU_FORMAT(message_in_mpi, "%s", message);
}

void ru_crash_guard_cover(const void *start, size_t bytes) {
  covered.bytes = 0;
  covered.start = (void *)start;
  covered.bytes = bytes;
}

bool ru_crash_guard_open_on_fault(void *start, size_t bytes) {
  openable.bytes = 0;
  struct sigaction now;
  sigset_t blocked;
  if (!installed || sigaction(SIGSEGV, NULL, &now) != 0 || now.sa_sigaction != handlers[slot] ||
      pthread_sigmask(SIG_BLOCK, NULL, &blocked) != 0 || sigismember(&blocked, SIGSEGV))
    return false;
  openable.start = start;
  openable.bytes = bytes;
  return true;
}

void ru_crash_guard_expect_faults(bool expects) {
  expects_faults = expects;
}

void ru_crash_guard_end(void) {
  has_message = false;
  covered.bytes = 0;
  if (!installed)
    return;
  bool displaced = false;
  for (int i = 0; i < SIGNALS; i++) {
    struct sigaction now;
    sigaction(fatal_signals[i], NULL, &now);
    if (now.sa_sigaction == handlers[slot])
      sigaction(fatal_signals[i], &previous[slot][i], NULL);
    else
      displaced = true;
  }
  slot += displaced;
  installed = false;
}
