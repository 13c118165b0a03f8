#include "guard/watchdog.h"

#include "base/system.h"
#include "base/text.h"

#include <link.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* It counts its own ticks, not the clock, so that time spent suspended is not taken for a hang. */
enum { TICKS_PER_SECOND = 10, TICKS_AFTER_CRASH = 5 * TICKS_PER_SECOND };
enum { STACK_BYTES = 256 << 10 };
static const long nanoseconds_per_second = 1000000000L;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t stop_wanted;
static pthread_t thread;
static bool running;
static const struct ru_call_record *watched;

static ru_watch current_watch;
static ru_call last_call, last_slow_call;
static long ticks_spent;

static atomic_long ticks_left; /* 0: not armed */
static char fatal_message[RU_MESSAGE_SIZE];
static atomic_bool crashed;

static long ticks_in(double seconds) {
  return (long)(seconds * TICKS_PER_SECOND) + 2; /* the first tick is partly gone */
}

static void wait_one_tick(void) {
  struct timespec until;
  clock_gettime(CLOCK_MONOTONIC, &until);
  until.tv_nsec += nanoseconds_per_second / TICKS_PER_SECOND;
  until.tv_sec += until.tv_nsec / nanoseconds_per_second;
  until.tv_nsec %= nanoseconds_per_second;
  while (running && pthread_cond_timedwait(&stop_wanted, &lock, &until) == 0)
    continue;
}

void ru_exit_after(double seconds) {
  poll(NULL, 0, (int)(1000 * seconds));
  _exit(EXIT_FAILURE);
}

static void count_towards_deadline(ru_call call) {
  if (crashed && ticks_left > TICKS_AFTER_CRASH)
    ticks_left = TICKS_AFTER_CRASH;
  if (ticks_left == 0 || !(crashed || call.callee == RU_CALLEE_RANKS) || --ticks_left > 0)
    return;
  if (!crashed)
    ru_write_fatal_message(fatal_message);
  ru_exit_after(crashed ? 0 : 0.5);
}

static bool has_become_slow(ru_call call) {
  if (call.blocking_call_count != last_call.blocking_call_count) {
    ticks_spent = 0;
    last_slow_call.name = NULL;
  }
  last_call = call;
  /* A rank that only waits gets longer, so that the one that it waits for prints first. */
  double seconds = current_watch.seconds;
  if (call.callee == RU_CALLEE_RANKS)
    seconds = 1.1 * seconds + 0.5;
  if (++ticks_spent < ticks_in(seconds) || call.name == last_slow_call.name)
    return false;
  ticks_spent = 0;
  last_slow_call = call;
  return current_watch.when_slow && !crashed;
}

static void *keep_watch(void *unused) {
  pthread_mutex_lock(&lock);
  for (wait_one_tick(); running; wait_one_tick()) {
    ru_call call = ru_latest_call(watched);
    count_towards_deadline(call);
    if (!has_become_slow(call))
      continue;
    ru_watch watch = current_watch;
    pthread_mutex_unlock(&lock);
    watch.when_slow(&watch, call);
    pthread_mutex_lock(&lock);
  }
  pthread_mutex_unlock(&lock);
  return unused;
}

static int add_thread_variables(struct dl_phdr_info *object, size_t size, void *bytes) {
  (void)size;
  for (int i = 0; i < object->dlpi_phnum; i++)
    if (object->dlpi_phdr[i].p_type == PT_TLS)
      *(size_t *)bytes += object->dlpi_phdr[i].p_memsz + object->dlpi_phdr[i].p_align;
  return 0;
}

/* The default stack is as large as `ulimit -s`, which Fortran users set to gigabytes. The C library
 * takes the program's thread-local variables out of whatever size it is given. */
static bool create_thread(void) {
  size_t bytes = STACK_BYTES;
  dl_iterate_phdr(add_thread_variables, &bytes);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, bytes);

  /* The new thread inherits this mask, so it never receives the program's signals. */
  sigset_t all;
  sigset_t own;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &own);
  bool created = pthread_create(&thread, &attributes, keep_watch, NULL) == 0;
  pthread_sigmask(SIG_SETMASK, &own, NULL);
  pthread_attr_destroy(&attributes);
  return created;
}

void ru_watchdog_start(void) {
  ru_watchdog_stop();
  pthread_condattr_t monotonic;
  pthread_condattr_init(&monotonic);
  pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
  pthread_cond_init(&stop_wanted, &monotonic);
  pthread_condattr_destroy(&monotonic);
  watched = ru_own_call_record();
  current_watch = (ru_watch){0};
  crashed = false;
  running = true;
  if (!create_thread()) {
    running = false;
    pthread_cond_destroy(&stop_wanted);
  }
}

void ru_watchdog_watch(ru_watch watch) {
  pthread_mutex_lock(&lock);
  current_watch = watch;
  ticks_spent = 0;
  last_slow_call.name = NULL;
  pthread_mutex_unlock(&lock);
}

void ru_watchdog_arm(double seconds, const char *message) {
  pthread_mutex_lock(&lock);
  crashed = false;
  ticks_left = ticks_in(seconds);
  RU_FORMAT(fatal_message, "%s", message);
  pthread_mutex_unlock(&lock);
}

void ru_watchdog_disarm(void) {
  pthread_mutex_lock(&lock);
  ticks_left = 0;
  pthread_mutex_unlock(&lock);
}

bool ru_watchdog_is_armed(void) {
  return ticks_left > 0;
}

void ru_watchdog_note_crash(void) {
  crashed = true;
}

void ru_watchdog_stop(void) {
  pthread_mutex_lock(&lock);
  bool was_running = running;
  running = false;
  ticks_left = 0;
  if (was_running)
    pthread_cond_signal(&stop_wanted);
  pthread_mutex_unlock(&lock);
  if (was_running) {
    pthread_join(thread, NULL);
    pthread_cond_destroy(&stop_wanted);
  }
}
