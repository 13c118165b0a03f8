/* What goes before and after MPI's part of a call that starts, finishes or frees requests. */
#pragma once

#include "staging/types.h"

/* As those of buffer_call.h. */
bool ru_request_call_begin(ru_request_call *call);
int ru_request_call_end(ru_request_call *call, int code);
void ru_request_call_unwind(void *context);

/* `next` is MPI's own function. */
int ru_cancel(int (*next)(MPI_Request *), MPI_Request *request);
