/* Communicators as Fortran handles, for the Fortran module. They live in librunup so that the
 * module's source can be compiled by itself. */
#include <runup/runup_mpi.h>

RUNUP_API runup_status runup_fortran_init_comm(int handle, int *argc, char ***argv,
                                               const runup_options *options);
RUNUP_API runup_status runup_fortran_node_comm(int *handle);

/* Open MPI aborts if a handle is converted while MPI is not running. Its mpif.h fixes this one. */
static int world_handle(void) {
#ifdef OPEN_MPI
  return 0;
#else
  return (int)MPI_Comm_c2f(MPI_COMM_WORLD);
#endif
}

static int mpi_runs(void) {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started && !ended;
}

runup_status runup_fortran_init_comm(int handle, int *argc, char ***argv,
                                     const runup_options *options) {
  /* Until MPI runs, any handle but the world's gets the refusal that MPI_COMM_SELF gets. */
  MPI_Comm comm = handle == world_handle() ? MPI_COMM_WORLD : MPI_COMM_SELF;
  if (mpi_runs())
    comm = MPI_Comm_f2c(handle);
  /* Open MPI converts a handle that it does not know to a null pointer. */
  return runup_init_comm(comm ? comm : MPI_COMM_NULL, argc, argv, options);
}

runup_status runup_fortran_node_comm(int *handle) {
  if (!mpi_runs() || runup_node_comm() == MPI_COMM_NULL)
    return RUNUP_ERR_STATE;
  *handle = (int)MPI_Comm_c2f(runup_node_comm());
  return RUNUP_OK;
}
