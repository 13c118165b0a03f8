/* What MPI does with each buffer of a call on this rank, by the standard's rules. */
#pragma once

#include "staging/parameters.h"

enum { RU_IS_READ = 1, RU_IS_WRITTEN = 2 };

/* How much of a receive buffer MPI has written. */
typedef enum ru_length_source {
  RU_WHOLE_BUFFER,
  RU_LENGTH_FROM_STATUS,
  /* MPICH 4.0 leaves the status of MPI_Isendrecv empty, and a collective read may report more than
   * it has read. So the buffer is loaded first, and compared afterwards. */
  RU_LENGTH_FROM_CHANGES
} ru_length_source;

/* A buffer is a row of blocks: one for each rank of a collective, or a single one. */
typedef struct ru_buffer_use {
  const ru_buffer_parameters *parameters;
  int count_width;
  int blocks;         /* 0 if MPI ignores the buffer on this rank */
  MPI_Count count;    /* of each block, unless the call gives one for each */
  int64_t start;      /* where the data begins in a packed buffer */
  int64_t data_bytes; /* in such a buffer, as `count` has room to spare */
  unsigned access;
  int own_block; /* in place, the rank's own block has another access; else -1 */
  unsigned own_access;
  MPI_Count written_count; /* if only the start of the block is written; else -1 */
  ru_length_source length;
  bool keeps_type;      /* MPI must get the datatype as it is, with its gaps */
  bool is_packed;       /* it holds what MPI_Pack makes */
  bool is_by_neighbour; /* MPI skips the block of a neighbour that is MPI_PROC_NULL */
} ru_buffer_use;

void ru_find_use(const ru_buffer_call *call, ru_buffer_use *send, ru_buffer_use *receive);

/* The neighbour of each block, for the caller to free. NULL if memory has run out. */
int *ru_list_neighbours(const ru_buffer_call *call, const ru_buffer_use *use);

/* For a receive buffer whose blocks MPI may fill only in part, with no status to say how far. */
static inline void ru_allow_short_blocks(ru_buffer_use *use) {
  use->length = RU_LENGTH_FROM_CHANGES;
  use->access |= RU_IS_READ;
}

static inline MPI_Count ru_block_count(const ru_buffer_use *use, int block) {
  const void *counts = use->parameters->counts;
  return counts ? ru_number_at(counts, (size_t)use->count_width, block) : use->count;
}

static inline MPI_Datatype ru_block_type(const ru_buffer_use *use, int block) {
  return use->parameters->types ? (*use->parameters->types)[block] : *use->parameters->type;
}

/* `extent` is that of the block's type. The buffer may be MPI_BOTTOM, so this is no pointer. */
static inline uintptr_t ru_block_address(const ru_buffer_use *use, int block, MPI_Aint extent) {
  const ru_buffer_parameters *given = use->parameters;
  int64_t offset = given->offsets
                       ? ru_number_at(ru_pointer_at(given->offsets), given->offset_width, block)
                       : block * use->count;
  return (uintptr_t)ru_pointer_at(given->address) +
         (uintptr_t)(use->start + (offset * (given->types ? 1 : extent)));
}
