/* Requests that the program has freed while they were active. The layer keeps each, since only the
 * request tells when its host memory is free again, and how much a receive has brought. */
#pragma once

#include "staging/transfer.h"

/* A receive that has finished is delivered at once. It returns the error of a copy. */
int ru_keep_freed_request(ru_transfer *transfer, MPI_Request request);

bool ru_has_freed_receives(void);

/* Delivers every freed receive that has finished. It returns the error of a copy. */
int ru_deliver_freed_receives(void);

/* The same, and it waits for those whose message is partly here. */
int ru_deliver_arriving_receives(void);

/* Takes back the memory of freed sends that have finished, a few in each call. */
void ru_reclaim_freed_sends(void);

/* For MPI_Comm_disconnect, which would wait for the kept requests of its communicator for ever. */
void ru_wait_for_freed_requests(MPI_Comm comm);

/* Before the end of MPI, this leaves the kept requests to it. */
void ru_release_freed_requests(void);

/* After the end, this delivers the messages that have still come. */
void ru_deliver_released_receives(void);
