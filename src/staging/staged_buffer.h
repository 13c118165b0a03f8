/* One device buffer of a call, and the pinned memory that MPI gets in its place. */
#pragma once

#include "staging/buffer_use.h"
#include "staging/copies.h"
#include "staging/layout.h"

typedef struct ru_staged_block {
  uintptr_t address;
  ru_layout *layout; /* NULL if the block is empty */
  MPI_Count count, written_count;
  int64_t pinned_offset; /* of the address that MPI gets for it */
  unsigned access;
  bool has_own_type; /* its entry in the buffer's `types` is to be freed */
} ru_staged_block;

typedef struct ru_staged_buffer {
  int device;
  int block_count; /* 0 if the buffer is not staged */
  bool keeps_gaps; /* the pinned memory is laid out as the buffer is, and not packed */
  ru_pinned pinned;
  ru_staged_block *blocks, only_block;
  void *offsets; /* MPI may read these two arrays until the call completes */
  MPI_Datatype *types;
} ru_staged_buffer;

/* Replaces the call's parameters. `neighbours` may be NULL. `start` is where the data begins in a
 * packed buffer, and otherwise 0. Free the buffer even after a failure, which is in `copies`. */
bool ru_stage_buffer(ru_staged_buffer *buffer, const ru_buffer_use *use, const int *neighbours,
                     int64_t start, ru_copies *copies);
void ru_staged_buffer_free(ru_staged_buffer *buffer);

/* The first copies what MPI will read. The second copies back what it has written, which is at most
 * so many bytes of each block. */
bool ru_copy_to_pinned(const ru_staged_buffer *buffer, ru_copies *copies);
bool ru_copy_from_pinned(const ru_staged_buffer *buffer, int64_t most_bytes, ru_copies *copies);
