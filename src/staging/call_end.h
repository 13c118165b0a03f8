/* What every wrapped call does last. */
#pragma once

#include <mpi.h>
#include <stdbool.h>

/* Where a call's error goes. With none of the three, it goes to the world. */
typedef struct ru_error_target {
  const MPI_Comm *comm;
  const MPI_File *file;
  const MPI_Win *window;
} ru_error_target;

/* It looks after the freed requests, leaves the layer, and passes an error of the layer's own to
 * the program's handler. Returns that error, or else MPI's code. A call that can finish something
 * may be how the program learns that a freed receive is done. */
int ru_end_call(int code, int own_error, bool can_finish, ru_error_target target);
