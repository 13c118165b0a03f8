/* One device buffer of a call, and the host memory that MPI gets in its place. */
#pragma once

#include "staging/datatypes/layout.h"
#include "staging/memory/block_copy.h"

typedef struct ru_staged_block {
  uintptr_t address;
  ru_layout *layout; /* NULL if the block is empty */
  MPI_Count count, written_count;
  int64_t host_offset; /* of the address that MPI gets for it */
  unsigned access;
  bool has_own_type; /* its entry in the buffer's `types` is to be freed */
} ru_staged_block;

/* All zeros is a buffer that is not staged. */
typedef struct ru_staged_buffer {
  ru_buffer_location location;
  ru_length_source length;
  bool may_be_short; /* it is loaded only to keep what MPI does not fill */
  bool keeps_gaps;   /* the host memory is laid out as the buffer is, and not packed */
  ru_host_buffer *host;
  int64_t bytes; /* of that */
  char *before;  /* that memory as it was loaded, if the length comes from changes */
  int block_count;
  ru_staged_block *blocks;
  void *offsets; /* MPI may read these two arrays until the call completes */
  MPI_Datatype *types;
} ru_staged_buffer;

/* Both give the buffer its host memory, and the second puts that among the call's parameters. Free
 * the buffer even after a failure, which is in `copies`. */
bool ru_mirror_buffer(ru_staged_buffer *buffer, const ru_buffer_call *call,
                      const ru_buffer_use *use, const ru_buffer_location *location,
                      ru_copies *copies);
bool ru_stage_buffer(ru_staged_buffer *buffer, const ru_buffer_call *call, const ru_buffer_use *use,
                     const ru_buffer_location *location, ru_copies *copies);
void ru_staged_buffer_free(ru_staged_buffer *buffer);

/* Copies what MPI will read. */
bool ru_copy_to_host(const ru_staged_buffer *buffer, ru_copies *copies);

/* Copies back what MPI has written, which lies in the first `end` bytes of the host memory. If the
 * buffer has `before`, each block's changes tell that instead. */
bool ru_copy_to_buffer(const ru_staged_buffer *buffer, int64_t end, ru_copies *copies);
