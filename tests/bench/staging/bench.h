/* Each row times two ways to do the same work in alternating pairs, on two ranks. */
#pragma once

#include "gpu_memory.h"

#include <mpi.h>

extern int peer;

/* MPI's own functions, so that the work by hand does not pay for the staging library. */
extern struct own_mpi {
  __typeof__(&MPI_Isend) Isend;
  __typeof__(&MPI_Irecv) Irecv;
  __typeof__(&MPI_Waitall) Waitall;
  __typeof__(&MPI_Bcast) Bcast;
  __typeof__(&MPI_Send_init) Send_init;
  __typeof__(&MPI_Request_free) Request_free;
} own;

typedef void (*work_fn)(void *context);

/* Medians over the pairs. The times are in seconds, for one run of the work. */
typedef struct comparison {
  double first, second, ratio, difference;
} comparison;

comparison compare(work_fn first, work_fn second, void *context);
/* Two comparisons that share the machine's quick and slow spells, so that their times compare too.
 */
void compare_in_turns(work_fn first, work_fn second, void *const contexts[2],
                      comparison results[2]);

void measure_staged_calls(void);
void measure_direct_calls(void);
