/* The copies of one MPI call. They are queued, so that the call waits for the device only once. */
#pragma once

#include "staging/datatypes/strips.h"
#include "staging/memory/buffer_location.h"

/* It starts as all zeros. */
typedef struct ru_copies {
  ru_pointer_info memory; /* of the latest copy, whose context is current; else host memory */
  ru_device_scope scope;
  bool has_queued;
  ru_staging_error error;
} ru_copies;

/* Makes the memory's context current, for the copies that follow and for pinning. */
bool ru_copies_enter(ru_copies *copies, const ru_pointer_info *memory);

/* The copy of one block of a buffer, in either direction. */
typedef struct ru_block_copy {
  ru_copies *copies;
  const ru_buffer_location *location;
  uintptr_t address; /* from which a strip's offsets count */
  char *host;        /* the same for its packed ones */
  bool to_buffer;
  bool may_run_past; /* what lies past the allocation is skipped, and is no error */
} ru_block_copy;

/* An ru_strip_fn, whose context is an ru_block_copy. */
bool ru_copy_strip(void *block_copy, ru_strip strip);

/* Waits for the copies, and gives the thread its own context back. False if anything has failed. */
bool ru_copies_finish(ru_copies *copies);
