/* A staged call, from its start until its request is gone. */
#pragma once

#include "staging/early_delivery.h"
#include "staging/watch/watch.h"

typedef struct ru_transfer {
  ru_staged_buffer send, receive;
  ru_early_receive early;
  ru_watched_request *watched; /* or NULL; a persistent request that is not staged has only this */
  bool has_request, is_persistent;
  bool is_active; /* MPI has the host memory, and what it writes there is not yet on the device */
  MPI_Comm comm;  /* or MPI_COMM_NULL; the program may have freed it */
  MPI_Status status; /* in place of one that the caller ignores */
  int64_t position;  /* MPI packs by this in place of the caller's; see ru_set_number */
  void *callers_position;

  uint64_t key; /* in the table */
  const ru_claim *claim;
  struct ru_transfer *next;  /* in the table, or among those that a call has taken from it */
  int index;                 /* of its request in that call */
  MPI_Request freed_request; /* once the program has freed it */
  TAILQ_ENTRY(ru_transfer) among_freed;
} ru_transfer;

/* It has no buffers yet. NULL if memory has run out. */
ru_transfer *ru_transfer_create(const ru_buffer_call *call, ru_watched_request *watched);

static inline bool ru_transfer_receives(const ru_transfer *transfer) {
  return transfer->receive.block_count > 0;
}

static inline bool ru_transfer_is_staged(const ru_transfer *transfer) {
  return ru_transfer_receives(transfer) || transfer->send.block_count > 0;
}

/* Queues the copies of what MPI will read. */
bool ru_transfer_load(ru_transfer *transfer, ru_copies *copies);

/* For a call that an error handler has left. The status then decides what is delivered. */
enum { RU_UNKNOWN_CODE = MPI_ERR_TRUNCATE };

/* Once MPI has finished with this code, queues the copies of what it has written. It does so only
 * once for each start. Without a status, a partly received message counts as filling its buffer. */
void ru_transfer_deliver(ru_transfer *transfer, const MPI_Status *status, int code,
                         ru_copies *copies);

/* For an active receive: whether MPI has written the first bytes of its message. */
bool ru_transfer_has_begun(const ru_transfer *transfer);

/* Prepares an active receive to be delivered by its changes, since no status will come. It becomes
 * inactive if that cannot be done. */
void ru_transfer_do_without_status(ru_transfer *transfer);

/* For a request that lives on after MPI_Request_get_status has found it done. Open MPI converts a
 * file's data only when the request is freed, so the changes until then are delivered too. */
void ru_transfer_expect_more(ru_transfer *transfer);

/* Its copies must have finished. Accepts NULL. */
void ru_transfer_free(ru_transfer *transfer);

int ru_error_class(int code);
