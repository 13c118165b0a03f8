/* A staged call, from its start until its request is gone. */
#pragma once

#include "staging/staged_buffer.h"

typedef struct ru_transfer {
  uint64_t key; /* in the table */
  struct ru_transfer *next;

  ru_staged_buffer send, receive;
  bool goes_by_status, is_persistent;
  bool is_active; /* MPI has the pinned memory, and what it writes there is not yet on the device */

  /* What MPI gets in place of the caller's. */
  MPI_Status status;
  int64_t position; /* as wide as any; see ru_set_number */
  void *callers_position;

  MPI_Comm comm; /* only for comparing, since the program may have freed it; or MPI_COMM_NULL */
} ru_transfer;

/* With no buffers yet. NULL if memory has run out. */
ru_transfer *ru_transfer_new(void);

/* Queues the copies of what MPI will read. */
bool ru_transfer_load(const ru_transfer *transfer, ru_copies *copies);

/* Once MPI has finished with this code, queues the copies of what it has written. It does so only
 * once for each start. */
void ru_transfer_deliver(ru_transfer *transfer, const MPI_Status *status, int code,
                         ru_copies *copies);

/* Its copies must have finished. Accepts NULL. */
void ru_transfer_free(ru_transfer *transfer);

int ru_error_class(int code);
