#include "check/guard.h"

#include "report/findings.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE};

/* A library that installs a handler over ours may pass signals on to ours for ever. That slot then
 * keeps its previous handlers and is not used again, or the two would call each other in a loop. */
enum { SIGNALS = RU_COUNT(fatal_signals), SLOTS = 3 };
static struct sigaction previous[SLOTS][SIGNALS];
static int slot;
static bool installed;
static char last_words[RU_MESSAGE_SIZE];
static char words_on_abort[RU_MESSAGE_SIZE];
static atomic_bool has_last_words;
static void *_Atomic openable_start;
static atomic_size_t openable_bytes;

void ru_write_last_words(const char *message) {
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
  if (atomic_exchange(&has_last_words, false)) {
    ru_write_last_words(number == SIGABRT && words_on_abort[0] ? words_on_abort : last_words);
    ru_watchdog_hurry(); /* in case the previous handler returns, or waits for a debugger */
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
__attribute__((destructor)) static void speak_at_exit(void) {
  if (ru_watchdog_is_armed() && atomic_exchange(&has_last_words, false))
    ru_write_last_words(last_words);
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

void ru_crash_guard_say(const char *message) {
  has_last_words = false;
  RU_FORMAT(last_words, "%s", message);
  words_on_abort[0] = '\0';
  has_last_words = true;
}

void ru_crash_guard_say_on_abort(const char *message) {
  RU_FORMAT(words_on_abort, "%s", message);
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
  has_last_words = false;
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
