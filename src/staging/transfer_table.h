/* The staged calls that have not finished, by their request or their file.
 *
 * A thread takes a transfer out before it hands the request to MPI, and puts it back if it has not
 * finished. MPI may free the handle and give it to another thread's call at once, and this keeps
 * the two apart. */
#pragma once

#include "staging/transfer.h"

uint64_t ru_key_of_request(MPI_Request request);
uint64_t ru_key_of_file(MPI_File file);

bool ru_table_is_empty(void);

/* MPI gives one handle to several requests only if they have finished. So an earlier transfer with
 * the same key is freed. */
void ru_table_put(ru_transfer *transfer, uint64_t key);
/* The same for each transfer that is not NULL. */
void ru_table_put_each(const MPI_Request *requests, int count, ru_transfer *const *transfers);

/* NULL if there is none. */
ru_transfer *ru_table_take(uint64_t key);

/* The same for each request. Returns whether it has found any. */
bool ru_table_take_each(const MPI_Request *requests, int count, ru_transfer **transfers);
