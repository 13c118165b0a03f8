/* The copies of one MPI call. They are queued, so that the call waits for the device only once. */
#pragma once

#include "staging/costs.h"
#include "staging/memory/host_pool.h"
#include "staging/types.h"

/* It starts as all zeros. */
typedef struct ru_copies {
  ru_pointer_info memory; /* of the latest copy, whose context is current; else host memory */
  ru_device_scope scope;
  bool has_queued;
  struct ru_batch *batch; /* copies that the runtime has yet to get, or NULL */
  double began;           /* 0 until there is work */
  ru_cost cost;
  ru_staging_error error;
} ru_copies;

/* Whether a copy with this memory would share the wait of those that are queued. */
bool ru_copies_share_context(const ru_copies *copies, const ru_pointer_info *memory);

/* Host memory for copies with this device memory. NULL on failure. */
ru_host_buffer *ru_copies_take_memory(ru_copies *copies, const ru_pointer_info *memory,
                                      size_t bytes);

/* `memory` holds the rows' end on the device. Copies to one address land in order. */
bool ru_copies_queue(ru_copies *copies, const ru_pointer_info *memory, ru_device_rows rows);

/* Waits for the copies, and gives the thread its own context back. False if anything has failed. */
bool ru_copies_wait(ru_copies *copies);

/* The same, for the last time. It counts their cost for this call, and prints any error. Returns an
 * MPI code. */
int ru_copies_end(ru_copies *copies, const char *call);

bool ru_copies_fail(ru_copies *copies, const char *detail);
