/* Names the call if the process dies over device memory that MPI has got. */
#pragma once

#include "device/device.h"

void ru_crash_watch_begin(void);

/* MPI gets this memory in the thread's call, which lasts until ru_crash_watch_leave. */
void ru_crash_watch_enter(const char *call, const ru_pointer_info *memory);
void ru_crash_watch_leave(void);
