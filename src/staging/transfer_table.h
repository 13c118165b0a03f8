/* The staged calls that have not finished, by their request, their file or their host memory.
 *
 * A call claims its requests before MPI gets them. MPI may free a handle and give it to another
 * thread's call at once, and the claim keeps the two apart. The transfers of a claim are looked up
 * only if another call uses the table meanwhile, so a long list costs what has finished. */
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

/* A program that cancels a receive may free its buffer and never wait, so no other call is to
 * deliver it. The transfer stays in the table, since another thread may be about to wait. */
void ru_table_cancel(MPI_Request request);

/* Gives the claim a copy of the handles, unless it is quick to see that none is staged. The caller
 * frees that, and may use `more_bytes` behind it. False if memory has run out. */
bool ru_table_claim(ru_claim *claim, const MPI_Request *requests, int count, size_t more_bytes);

/* Until this, only the claim finds its transfers. It may be called twice. */
void ru_table_release(ru_claim *claim);

/* NULL if that request is not staged. */
ru_transfer *ru_table_take_claimed(const ru_claim *claim, int index);
