/* Explains a crash or a hang inside someone else's code. Neither can be undone, so the guards only
 * print a message, and make sure that a job that has failed ends. A process has one set of signal
 * handlers, so their state is static, and one thread at a time may use them. */
#pragma once

#include "base/call.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Between begin and end, a fatal signal in the calling thread prints the latest message. Every
 * signal then goes to the handler that was there before. End without begin does nothing. */
void ru_crash_guard_begin(void);
void ru_crash_guard_set_message(const char *message);
/* Until the next ru_crash_guard_set_message, these are printed instead: the first for SIGABRT, and
 * the second for a crash or an exit inside MPI. */
void ru_crash_guard_set_abort_message(const char *message);
void ru_crash_guard_set_mpi_message(const char *message);
/* A touch of a closed page goes to the earlier handler first, which may open it. From now on, that
 * holds during a transfer too. */
void ru_crash_guard_expect_faults(bool expects);

void ru_crash_guard_end(void);

/* A fault within this memory prints the message in any thread, since MPI may have threads of its
 * own. A new range replaces the last. */
void ru_crash_guard_cover(const void *start, size_t bytes);

/* A fault within these pages makes them readable and writable, and the thread goes on. A new range
 * replaces the last. False if a fault would not reach the guard. */
bool ru_crash_guard_open_on_fault(void *start, size_t bytes);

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

/* To stderr; safe in a signal handler. */
void ru_write_fatal_message(const char *message);

/* The first exit makes the launcher kill all ranks, so this gives the others time to print. */
__attribute__((noreturn)) void ru_exit_after(double seconds);
