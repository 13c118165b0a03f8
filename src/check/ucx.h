/* Questions to the UCX that MPI has loaded. */
#pragma once

#include <stddef.h>

/* The value of UCX_TLS for Open MPI, which a ucx.conf may give too. Leaves text alone on failure.
 */
void ru_ucx_read_transports(char *text, size_t capacity);
