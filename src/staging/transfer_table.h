/* The staged calls that have not finished, by their request, their file or their host memory.
 *
 * A thread takes a transfer out before it hands the request to MPI, and puts it back if it has not
 * finished. MPI may free the handle and give it to another thread's call at once, and this keeps
 * the two apart. */
#pragma once

#include "staging/transfer.h"

/* A handle is an int in some MPI libraries, and a pointer in others. */
static inline uint64_t ru_key_of_request(MPI_Request request) {
  return (uint64_t)(uintptr_t)request;
}

static inline uint64_t ru_key_of_file(MPI_File file) {
  return (uint64_t)(uintptr_t)file ^ (UINT64_C(1) << 62);
}

static inline uint64_t ru_key_of_attached(const void *memory) {
  return (uint64_t)(uintptr_t)memory ^ (UINT64_C(1) << 61);
}

bool ru_table_is_empty(void);

/* MPI gives one handle to several requests only if they have finished. So an earlier transfer with
 * the same key is freed. */
void ru_table_put(ru_transfer *transfer, uint64_t key);

/* NULL if there is none. */
ru_transfer *ru_table_take(uint64_t key);
