/* The part of the audit that compares the launcher with MPI. */
#include "placement/audit/audit.h"

int ru_rank_with_same_local_rank(const ru_placement *placement, const ru_placement_input *in) {
  for (int i = 0; in->launch->local_rank >= 0 && i < in->node->comm.size; i++)
    if (i != in->node->comm.rank &&
        placement->survey.ranks[i].launcher_local_rank == in->launch->local_rank)
      return in->node->ranks[i];
  return -1;
}

static void warn_of_separate_worlds(const ru_placement_input *in) {
  const char *remedy = "Start the program with the launcher of the MPI that it was built with.";
  if (!RUNUP_HAVE_MPI)
    remedy = "Use a runup that was built with MPI.";
  else if (in->launch->is_srun)
    remedy = in->is_open_mpi
                 ? "Use srun --mpi=pmix."
                 : "Give srun the --mpi= plug-in that this MPI needs: pmi2 for most MPICH builds. "
                   "srun --mpi=list shows them.";
  ru_raise(in->findings, RU_SEPARATE_WORLDS, RUNUP_SEVERITY_WARNING, remedy,
           "%s started %d processes, but each is a world of size 1: the whole program runs %d "
           "times over.",
           in->launch->name, in->launch->size, in->launch->size);
}

static void compare_with_launcher(const ru_placement *placement, const ru_placement_input *in) {
  static const char remedy[] = "Look for variables that a wrapper script or an outer launcher "
                               "set. RUNUP_ORDER=mpi-first binds by MPI's local rank.";
  const ru_launch *launch = in->launch;
  int other = ru_rank_with_same_local_rank(placement, in);
  if (other >= 0)
    ru_raise(in->findings, RU_LAUNCHER_MISMATCH, RUNUP_SEVERITY_WARNING, remedy,
             "%s is %d for both rank %d and rank %d, which share a host.", launch->variable,
             launch->local_rank, in->job.rank, other);
  else if (launch->local_size >= 0 && launch->local_size != in->node->comm.size)
    ru_raise(in->findings, RU_LAUNCHER_MISMATCH, RUNUP_SEVERITY_WARNING, remedy,
             "%s counts %d ranks on this node, but the host has %d.", launch->name,
             launch->local_size, in->node->comm.size);
}

void ru_audit_launch(const ru_placement *placement, const ru_placement_input *in) {
  if (in->node->shared_size != in->node->comm.size)
    ru_raise(in->findings, RU_NODE_SPLIT, RUNUP_SEVERITY_NOTE,
             "List each host once for the launcher, and check that MPI's shared memory is on.",
             "MPI's shared-memory group has size %d, but the host has %d ranks. runup goes by the "
             "host.",
             in->node->shared_size, in->node->comm.size);
  if (in->launch->is_interactive)
    return;
  if (in->world_size == 1 && in->launch->size > 1)
    warn_of_separate_worlds(in);
  else if (in->job.size == in->world_size)
    compare_with_launcher(placement, in);
}
