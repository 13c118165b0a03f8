/* runup_mpi.h. */
#include <runup/runup_mpi.h>

#include "comm/mpi_group.h"
#include "startup/lifecycle.h"

runup_status runup_init_comm(MPI_Comm comm, int *argc, char ***argv, const runup_options *options) {
  if (comm == MPI_COMM_WORLD || ru_comm_state_now() == RU_COMM_ENDED)
    return ru_init(argc, argv, options, NULL);
  if (ru_comm_state_now() != RU_COMM_RUNNING)
    return ru_refuse_init(RUNUP_ERR_STATE, "runup_init_comm: start MPI first, or pass "
                                           "MPI_COMM_WORLD.");
  int is_inter = 0;
  if (comm == MPI_COMM_NULL || MPI_Comm_test_inter(comm, &is_inter) != MPI_SUCCESS || is_inter)
    return ru_refuse_init(RUNUP_ERR_ARGUMENT, "runup_init_comm: the communicator is MPI_COMM_NULL "
                                              "or an intercommunicator.");
  int parent = (int)MPI_Comm_c2f(comm);
  return ru_init(argc, argv, options, &parent);
}

MPI_Comm runup_node_comm(void) {
  const ru_job *job = ru_started_job();
  return job && ru_comm_state_now() == RU_COMM_RUNNING ? ru_mpi_comm(job->node.group)
                                                       : MPI_COMM_NULL;
}
