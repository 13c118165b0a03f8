/* What goes before and after MPI's part of a call with buffers. */
#pragma once

#include "staging/types.h"

/* The first may put host memory in place of device buffers, and returns whether to call MPI. The
 * second gives the wrapper's result. The third ends a call that an error handler has left. */
bool ru_buffer_call_begin(ru_buffer_call *call);
int ru_buffer_call_end(ru_buffer_call *call, int code);
void ru_buffer_call_unwind(void *call);
