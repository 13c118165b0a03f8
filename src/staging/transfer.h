/* A staged call, from its start until its request is gone. */
#pragma once

#include "staging/staged_buffer.h"

/* The one buffer of a message of a predefined type. Most calls are such messages. */
typedef struct ru_staged_array {
  uintptr_t address;
  int64_t bytes;
  ru_pinned pinned;
} ru_staged_array;

/* The buffers of any other call. */
typedef struct ru_staged_buffers {
  ru_staged_buffer send, receive;
  int64_t position; /* MPI packs by this in place of the caller's; see ru_set_number */
  void *callers_position;
} ru_staged_buffers;

/* It takes one cache line, so that thousands in flight do not push MPI's own requests out of the
 * cache. */
typedef struct ru_transfer {
  _Alignas(64) uint64_t key; /* in the table */
  struct ru_transfer *next;
  MPI_Comm comm; /* only for comparing, since the program may have freed it; or MPI_COMM_NULL */
  short device;  /* of the array, or of one of the buffers */
  bool is_array; /* which member of the union is in use */
  bool receives, goes_by_status;
  bool is_active; /* MPI has the pinned memory, and what it writes there is not yet on the device */
  union {
    ru_staged_array array;
    ru_staged_buffers *buffers;
  };
} ru_transfer;
_Static_assert(sizeof(ru_transfer) == 64, "a transfer must fit one cache line");

/* The first also puts pinned memory in place of the given buffer. Both give NULL on failure, which
 * is in `copies`. */
ru_transfer *ru_transfer_of_array(const ru_buffer_parameters *given, int64_t bytes, int device,
                                  bool receives, ru_copies *copies);
ru_transfer *ru_transfer_of_buffers(int send_device, int receive_device, ru_copies *copies);

/* Queues the copies of what MPI will read. */
bool ru_transfer_load(const ru_transfer *transfer, ru_copies *copies);

/* Once MPI has finished with this code, queues the copies of what it has written. It does so only
 * once for each start. */
void ru_transfer_deliver(ru_transfer *transfer, const MPI_Status *status, int code,
                         ru_copies *copies);

/* Its copies must have finished. Accepts NULL. */
void ru_transfer_free(ru_transfer *transfer);

int ru_error_class(int code);
