/* The functions of runup_mpi.h. */
#include <runup/runup_mpi.h>

#include "api/lifecycle.h"
#include "api/report.h"
#include "comm/mpi_comm.h"

runup_status runup_init_comm(MPI_Comm comm, int *argc, char ***argv, const runup_options *options) {
  if (comm == MPI_COMM_WORLD || ru_comm_find_clash().other_gets_calls ||
      ru_comm_state_now() == RU_COMM_ENDED)
    return runup_init(argc, argv, options);
  if (ru_comm_state_now() != RU_COMM_RUNNING)
    return ru_refuse_init(RUNUP_ERR_STATE, "runup_init_comm: start MPI first, or pass "
                                           "MPI_COMM_WORLD.");
  int is_inter = 0;
  if (comm == MPI_COMM_NULL || MPI_Comm_test_inter(comm, &is_inter) != MPI_SUCCESS || is_inter)
    return ru_refuse_init(RUNUP_ERR_ARGUMENT, "runup_init_comm: the communicator is MPI_COMM_NULL "
                                              "or an intercommunicator.");
  int parent = RU_TO_INT(Comm, comm);
  return ru_init(&(ru_init_call){argc, argv, options, .parent = &parent});
}

MPI_Comm runup_node_comm(void) {
  const ru_job *job = ru_started_job();
  return job && ru_comm_state_now() == RU_COMM_RUNNING ? ru_mpi_comm(job->node.comm)
                                                       : MPI_COMM_NULL;
}

/* A rank with a bad argument takes part all the same, so that every rank fails alike. */
static ru_job *job_for_split(const char *caller, MPI_Comm *comm) {
  if (comm)
    *comm = MPI_COMM_NULL;
  return ru_job_for_collective(caller, false);
}

static runup_status give_to_program(const char *caller, ru_comm part, MPI_Comm *comm) {
  if (part.size > 0)
    ru_comm_restore_handler(part);
  if (ru_comm_failure(part))
    return ru_fail(RUNUP_ERR_MPI, "%s: %s.", caller, ru_comm_failure(part));
  *comm = part.size > 0 ? ru_mpi_comm(part) : MPI_COMM_NULL;
  return RUNUP_OK;
}

runup_status runup_device_comm_create(MPI_Comm *comm) {
  ru_job *job = job_for_split(__func__, comm);
  if (!job)
    return RUNUP_ERR_STATE;
  if (!ru_all(job->comm, comm != NULL) || !comm)
    return ru_fail(RUNUP_ERR_ARGUMENT, "%s: a rank passed NULL.", __func__);
  const ru_local_rank_info *ranks = job->placement.survey.ranks;
  int first_user = 0;
  while (ranks[first_user].identity != ranks[job->node.comm.rank].identity)
    first_user++;
  return give_to_program(
      __func__,
      ru_comm_split(job->node.comm, job->placement.binding.ordinal >= 0 ? first_user : -1), comm);
}

runup_status runup_level_comm_create(int level, MPI_Comm *comm) {
  ru_job *job = job_for_split(__func__, comm);
  const runup_network *network = NULL;
  runup_status status = job ? ru_job_network(job, &network) : RUNUP_ERR_STATE;
  if (status != RUNUP_OK)
    return status;
  int count = 0;
  while (network->levels[count])
    count++;
  bool valid = ru_largest(job->comm, level) == level && comm && level >= 0 && level < count;
  if (!ru_all(job->comm, valid) || !valid)
    return ru_fail(RUNUP_ERR_ARGUMENT,
                   "%s: the job has %d known network levels; all ranks must name the same one, "
                   "from 0, and a place for the communicator.",
                   __func__, count);
  return give_to_program(
      __func__, ru_split_by_key(job->comm, ru_locate_node(job->comm, &job->launch).ids[level]),
      comm);
}
