#pragma once

#include <stddef.h>

/* Asks the loaded UCX for UCX_TLS, which a ucx.conf may give too. Leaves text alone on failure. */
void ru_ucx_read_transports(char *text, size_t capacity);
