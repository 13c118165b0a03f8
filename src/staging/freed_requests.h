/* Requests that the program has freed while they were active. The layer keeps each, since only the
 * request tells when its pinned memory is free again, and how much a receive has brought. */
#pragma once

#include "staging/transfer.h"

void ru_keep_freed_request(ru_transfer *transfer, MPI_Request request);

/* For MPI_Finalize. */
void ru_finish_freed_requests(void);

/* Where a call's error goes. With none of the three, it goes to the world. */
typedef struct ru_error_target {
  const MPI_Comm *comm;
  const MPI_File *file;
  const MPI_Win *window;
} ru_error_target;

/* Ends every wrapped call. It looks after the freed requests, leaves the layer, and passes an error
 * of the layer's own to the program's handler. Returns that error, or else MPI's code. */
int ru_end_call(int code, int own_error, ru_error_target target);
