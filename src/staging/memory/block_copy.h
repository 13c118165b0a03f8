/* One block of a buffer, in as few copies as the runtime allows. */
#pragma once

#include "staging/memory/buffer_location.h"
#include "staging/memory/copies.h"

typedef struct ru_block_copy {
  ru_copies *copies;
  const ru_buffer_location *location;
  const ru_layout *layout;
  int64_t count;
  uintptr_t address; /* of the block in the program's buffer */
  char *host;        /* the address that MPI has for it */
  int64_t end;       /* only so many packed bytes are copied; INT64_MAX for all */
  bool to_buffer;
  bool keeps_gaps;   /* the host memory is laid out as the buffer is, and not packed */
  bool may_run_past; /* what lies past the allocation is skipped, and is no error */
} ru_block_copy;

/* Some of its copies may still be queued when it returns. */
bool ru_copy_block(const ru_block_copy *copy);
