/* What MPI does with each buffer of a call on this rank, by the standard's rules. */
#pragma once

#include "staging/mpi_call.h"

enum { RU_IS_READ = 1, RU_IS_WRITTEN = 2 };

/* A buffer is a row of blocks: one for each rank of a collective, or a single one. */
typedef struct ru_buffer_use {
  const ru_buffer_parameters *parameters;
  int count_width;
  int blocks;      /* 0 if MPI ignores the buffer on this rank */
  MPI_Count count; /* of each block, unless the call gives one for each */
  unsigned access;
  int own_block; /* in place, the rank's own block has another access; else -1 */
  unsigned own_access;
  MPI_Count written_count; /* if only the start of the block is written; else -1 */
  bool is_by_neighbour;    /* MPI skips the block of a neighbour that is MPI_PROC_NULL */
} ru_buffer_use;

typedef struct ru_call_use {
  ru_buffer_use send, receive;
  bool is_reduction;   /* MPI computes on the elements, so the datatype must stay as it is */
  bool goes_by_status; /* the receive may be short, and its status gives the length */
} ru_call_use;

void ru_find_use(const ru_mpi_call *call, ru_call_use *use);

/* The call may go direct if all of these paths have passed the check. */
unsigned ru_paths_of_call(const ru_mpi_call *call, ru_staging_plan plan);

/* The neighbours of a call's blocks, for the caller to free. NULL if memory has run out. */
int *ru_list_neighbours(MPI_Comm comm, bool sources);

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
         (uintptr_t)(offset * (given->types ? 1 : extent));
}
