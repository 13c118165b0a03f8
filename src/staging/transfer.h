/* A staged call, from its start until its request is gone. */
#pragma once

#include "staging/staged_buffer.h"

#include <sys/queue.h>

typedef struct ru_transfer {
  ru_staged_buffer send, receive;
  char *before; /* the host memory as it was loaded, for a length that comes from changes */
  bool is_persistent;
  bool is_active; /* MPI has the host memory, and what it writes there is not yet on the device */
  MPI_Comm comm;  /* or MPI_COMM_NULL; the program may have freed it */
  MPI_Status status; /* in place of one that the caller ignores */
  int64_t position;  /* MPI packs by this in place of the caller's; see ru_set_number */
  void *callers_position;

  uint64_t key; /* in the table */
  struct ru_transfer *next_in_table;
  MPI_Request freed_request; /* once the program has freed it */
  TAILQ_ENTRY(ru_transfer) among_freed;
} ru_transfer;

static inline bool ru_transfer_receives(const ru_transfer *transfer) {
  return transfer->receive.block_count > 0;
}

/* Queues the copies of what MPI will read. */
bool ru_transfer_load(ru_transfer *transfer, ru_copies *copies);

/* Once MPI has finished with this code, queues the copies of what it has written. It does so only
 * once for each start. */
void ru_transfer_deliver(ru_transfer *transfer, const MPI_Status *status, int code,
                         ru_copies *copies);

/* For an active receive: whether MPI has written the first bytes of its message. */
bool ru_transfer_has_begun(const ru_transfer *transfer);

/* For one that has not, and that will have no status. Afterwards it can be delivered without, or it
 * is inactive. */
void ru_transfer_do_without_status(ru_transfer *transfer);

/* Its copies must have finished. Accepts NULL. */
void ru_transfer_free(ru_transfer *transfer);

int ru_error_class(int code);
