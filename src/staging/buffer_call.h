/* What goes before and after MPI's part of a call with buffers. */
#pragma once

#include "staging/types.h"

/* It may put host memory in place of device buffers. Returns whether to call MPI. */
bool ru_buffer_call_begin(ru_buffer_call *call);

/* Takes MPI's code, and gives the wrapper's. */
int ru_buffer_call_end(ru_buffer_call *call, int code);

/* Ends the call if an error handler has left it. Otherwise it does nothing. */
void ru_buffer_call_unwind(void *call);
