/* Explains a crash inside another library. A process has one set of signal handlers, so the state
 * is static, and one thread at a time may use it. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>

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

/* From one signal handler, calls another as the kernel would have. The first stays installed. */
void ru_call_signal_handler(const struct sigaction *action, int number, siginfo_t *info,
                            void *context);
