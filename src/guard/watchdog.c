#include "guard/guard.h"

#include "base/text.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* It counts its own ticks, not the clock, so that time spent suspended is not taken for a hang. */
enum { TICKS_PER_SECOND = 10, TICKS_AFTER_CRASH = 5 * TICKS_PER_SECOND };
static const long nanoseconds_per_second = 1000000000L;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t stop_wanted;
static pthread_t thread;
static bool running;
static atomic_long ticks_left; /* 0: not armed */
static char fatal_message[RU_MESSAGE_SIZE];
static atomic_bool crashed;

static void wait_one_tick(void) {
  struct timespec until;
  clock_gettime(CLOCK_MONOTONIC, &until);
  until.tv_nsec += nanoseconds_per_second / TICKS_PER_SECOND;
  until.tv_sec += until.tv_nsec / nanoseconds_per_second;
  until.tv_nsec %= nanoseconds_per_second;
  while (running && pthread_cond_timedwait(&stop_wanted, &lock, &until) == 0)
    continue;
}

static void end_process(void) {
  if (!crashed) {
    ru_write_fatal_message(fatal_message);
    /* The first exit makes the launcher kill all ranks, so give the stuck one time to print. */
    nanosleep(&(struct timespec){.tv_nsec = nanoseconds_per_second / 2}, NULL);
  }
  _exit(EXIT_FAILURE);
}

static void *watch(void *unused) {
  pthread_mutex_lock(&lock);
  while (running) {
    wait_one_tick();
    if (crashed && ticks_left > TICKS_AFTER_CRASH)
      ticks_left = TICKS_AFTER_CRASH;
    if (running && ticks_left > 0 && --ticks_left == 0)
      end_process();
  }
  pthread_mutex_unlock(&lock);
  return unused;
}

bool ru_watchdog_start(void) {
  pthread_condattr_t monotonic;
  pthread_condattr_init(&monotonic);
  pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
  pthread_cond_init(&stop_wanted, &monotonic);
  pthread_condattr_destroy(&monotonic);

  /* The new thread inherits this mask, so it never receives the program's signals. */
  sigset_t all;
  sigset_t own;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &own);
  ticks_left = 0;
  running = true;
  bool started = pthread_create(&thread, NULL, watch, NULL) == 0;
  pthread_sigmask(SIG_SETMASK, &own, NULL);
  if (!started) {
    running = false;
    pthread_cond_destroy(&stop_wanted);
  }
  return started;
}

void ru_watchdog_arm(double seconds, const char *message) {
  pthread_mutex_lock(&lock);
  crashed = false;
  ticks_left = (long)(seconds * TICKS_PER_SECOND) + 2; /* the first tick is partly gone */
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
