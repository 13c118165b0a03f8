#include "guard/guard.h"

#include "base/text.h"

#include <errno.h>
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
enum { SIGNALS = RU_COUNT(fatal_signals), SLOTS = 3 };
static struct sigaction previous[SLOTS][SIGNALS];
static int slot;
static bool installed;
static char fatal_message[RU_MESSAGE_SIZE];
static char message_on_abort[RU_MESSAGE_SIZE];
static atomic_bool has_message;
static void *_Atomic openable_start;
static atomic_size_t openable_bytes;

void ru_write_fatal_message(const char *message) {
  while (write(STDERR_FILENO, message, strlen(message)) < 0 && errno == EINTR)
    continue;
}

static bool opens_pages(int number, const siginfo_t *info) {
  return number == SIGSEGV && info && info->si_code == SEGV_ACCERR &&
         (uintptr_t)info->si_addr - (uintptr_t)openable_start < openable_bytes &&
         mprotect(openable_start, openable_bytes, PROT_READ | PROT_WRITE) == 0;
}

static void pass_on(int own_slot, int number, const siginfo_t *info) {
  int saved_errno = errno;
  if (opens_pages(number, info))
    return;
  if (atomic_exchange(&has_message, false)) {
    ru_write_fatal_message(number == SIGABRT && message_on_abort[0] ? message_on_abort
                                                                    : fatal_message);
    ru_watchdog_note_crash(); /* in case the previous handler returns, or waits for a debugger */
  }
  for (int i = 0; i < SIGNALS; i++)
    if (fatal_signals[i] == number)
      sigaction(number, &previous[own_slot][i], NULL);
  /* A fault happens again on return, with its true address. A signal that was sent does not. */
  if (!info || info->si_code <= 0)
    (void)raise(number);
  errno = saved_errno;
}

/* Some libraries give up on a transfer by calling exit. */
__attribute__((destructor)) static void print_message_at_exit(void) {
  if (ru_watchdog_is_armed() && atomic_exchange(&has_message, false))
    ru_write_fatal_message(fatal_message);
}

#define HANDLER(own_slot)                                                                          \
  static void handler_##own_slot(int number, siginfo_t *info, void *context) {                     \
    (void)context;                                                                                 \
    pass_on(own_slot, number, info);                                                               \
  }
HANDLER(0)
HANDLER(1)
HANDLER(2)
static void (*const handlers[SLOTS])(int, siginfo_t *, void *) = {handler_0, handler_1, handler_2};

void ru_crash_guard_begin(void) {
  if (installed || slot == SLOTS)
    return;
  struct sigaction ours = {.sa_sigaction = handlers[slot], .sa_flags = SA_SIGINFO | SA_ONSTACK};
  for (int i = 0; i < SIGNALS; i++)
    sigaction(fatal_signals[i], &ours, &previous[slot][i]);
  installed = true;
}

void ru_crash_guard_set_message(const char *message) {
  has_message = false;
  RU_FORMAT(fatal_message, "%s", message);
  message_on_abort[0] = '\0';
  has_message = true;
}

void ru_crash_guard_set_abort_message(const char *message) {
  RU_FORMAT(message_on_abort, "%s", message);
}

bool ru_crash_guard_open_on_fault(void *start, size_t bytes) {
  openable_bytes = 0;
  struct sigaction now;
  sigset_t blocked;
  if (!installed || sigaction(SIGSEGV, NULL, &now) != 0 || now.sa_sigaction != handlers[slot] ||
      pthread_sigmask(SIG_BLOCK, NULL, &blocked) != 0 || sigismember(&blocked, SIGSEGV))
    return false;
  openable_start = start;
  openable_bytes = bytes;
  return true;
}

void ru_crash_guard_end(void) {
  has_message = false;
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
