/* Explains a crash or a hang inside someone else's code. Neither can be undone, so the guards only
 * print a message that was prepared beforehand, and make sure that the job ends. A process has one
 * set of signal handlers, so their state is static, and one thread at a time may use them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Between begin and end, a fatal signal prints the latest message and then goes to the handler that
 * was there before. End without begin does nothing. */
void ru_crash_guard_begin(void);
void ru_crash_guard_set_message(const char *message);
/* Printed instead for SIGABRT, until the next ru_crash_guard_set_message. */
void ru_crash_guard_set_abort_message(const char *message);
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

/* For a signal handler. An armed watchdog then ends the process within seconds, with no message. */
void ru_watchdog_note_crash(void);

/* To stderr; safe in a signal handler. */
void ru_write_fatal_message(const char *message);
