/* Explains a hang inside another library, and makes sure that a job that has failed ends. One
 * thread at a time is watched. */
#pragma once

#include "base/call.h"

#include <stdbool.h>
#include <stdint.h>

/* What the watchdog is to do about a step that takes long. */
typedef struct ru_watch {
  double seconds;
  /* Runs in the watchdog's thread, once for each call that is overdue. */
  void (*when_slow)(const struct ru_watch *watch, ru_call call);
  /* The rest is only for that function. */
  const char *step;
  int rank, size;
  uint64_t node_key;
  bool ends_job;
} ru_watch;

/* Watches the calling thread from a new one. If that cannot be had, nothing is watched. */
void ru_watchdog_start(void);
/* The time counts from now, and again after each call that waits for other ranks. */
void ru_watchdog_watch(ru_watch watch);
void ru_watchdog_stop(void);

/* Once the thread has spent so long in MPI, the watchdog prints the message and ends the process.
 */
void ru_watchdog_arm(double seconds, const char *message);
void ru_watchdog_disarm(void);
bool ru_watchdog_is_armed(void);

/* For a signal handler. An armed watchdog then ends the process within seconds, with no message. */
void ru_watchdog_note_crash(void);

/* The first exit makes the launcher kill all ranks, so this gives the others time to print. */
__attribute__((noreturn)) void ru_exit_after(double seconds);
