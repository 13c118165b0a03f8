/* Communicators as Fortran handles, for the Fortran module. They live in librunup so that the
 * module's source can be compiled by itself. */
#include <runup/runup_mpi.h>

#include "comm/mpi_comm.h"

#include <stdint.h>

RUNUP_API runup_status runup_fortran_init_comm(int handle, int *argc, char ***argv,
                                               const runup_options *options);
RUNUP_API runup_status runup_fortran_node_comm(int *handle);

/* A handle may not be converted while MPI is not running, but this one has a fixed value. */
static int world_handle(void) {
#if defined(MPI_ABI_VERSION)
  return (int)(intptr_t)MPI_COMM_WORLD;
#elif defined(OPEN_MPI)
  return 0;
#else
  return RU_TO_INT(Comm, MPI_COMM_WORLD);
#endif
}

static bool mpi_runs(void) {
  return !ru_comm_find_clash().other_gets_calls && ru_comm_state_now() == RU_COMM_RUNNING;
}

runup_status runup_fortran_init_comm(int handle, int *argc, char ***argv,
                                     const runup_options *options) {
  /* Until MPI runs, any handle but the world's gets the refusal that MPI_COMM_SELF gets. */
  MPI_Comm comm = handle == world_handle() ? MPI_COMM_WORLD : MPI_COMM_SELF;
  if (mpi_runs())
    comm = RU_FROM_INT(Comm, handle);
  /* Open MPI converts a handle that it does not know to a null pointer. */
  return runup_init_comm(comm ? comm : MPI_COMM_NULL, argc, argv, options);
}

runup_status runup_fortran_node_comm(int *handle) {
  if (!mpi_runs() || runup_node_comm() == MPI_COMM_NULL)
    return RUNUP_ERR_STATE;
  *handle = RU_TO_INT(Comm, runup_node_comm());
  return RUNUP_OK;
}
