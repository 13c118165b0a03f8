/* Last words for a process that crashes or hangs inside someone else's code. Neither can be undone,
 * so these only explain, and see to it that the job ends. One thread at a time may use them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Between begin and end, a fatal signal prints the latest message and then goes to the handler that
 * was there before. End without begin does nothing. */
void ru_crash_guard_begin(void);
void ru_crash_guard_say(const char *message);
/* For SIGABRT in place of the latest message, until that is replaced. */
void ru_crash_guard_say_on_abort(const char *message);
void ru_crash_guard_end(void);

/* A fault within these pages makes them readable and writable, and the thread goes on. A new range
 * replaces the last. False if a fault would not reach the guard. */
bool ru_crash_guard_open_on_fault(void *start, size_t bytes);

/* A thread that prints the message and ends the process, unless it is armed anew in time. */
bool ru_watchdog_start(void);
void ru_watchdog_arm(double seconds, const char *message);
void ru_watchdog_disarm(void);
void ru_watchdog_stop(void);
bool ru_watchdog_is_armed(void);

/* For a signal handler: an armed watchdog ends the process soon, and silently. */
void ru_watchdog_hurry(void);

/* To stderr; safe in a signal handler. */
void ru_write_last_words(const char *message);
