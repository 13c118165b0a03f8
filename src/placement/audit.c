#include "placement/audit.h"

#include "startup/gpu.h"

#include <string.h>

static void warn_of_separate_worlds(ru_job *job) {
  const char *remedy = "Start the program with the launcher of the MPI that it was built with.";
  if (!RUNUP_HAVE_MPI)
    remedy = "Use a runup that was built with MPI.";
  else if (job->launch.launcher == RU_LAUNCHER_SLURM)
    remedy = job->mpi.family == RU_MPI_OPEN_MPI
                 ? "Use srun --mpi=pmix."
                 : "Give srun the --mpi= plug-in that this MPI needs: pmi2 for most MPICH builds. "
                   "srun --mpi=list shows them.";
  ru_raise(&job->findings, RU_SEPARATE_WORLDS, RUNUP_SEVERITY_WARNING, remedy,
           "%s started %d processes, but each is a world of size 1: the whole program runs %d "
           "times over.",
           job->launch.name, job->launch.size, job->launch.size);
}

/* Another rank of the node to which the launcher gave our local rank, or -1. */
static int launcher_twin(const ru_job *job) {
  for (int i = 0; job->launch.local_rank >= 0 && i < job->node.group.size; i++)
    if (i != job->node.group.rank &&
        job->node.seats[i].launcher_local_rank == job->launch.local_rank)
      return job->node.seats[i].rank;
  return -1;
}

static void compare_with_launcher(ru_job *job) {
  static const char remedy[] = "Look for variables that a wrapper script or an outer launcher "
                               "set. RUNUP_ORDER=mpi-first binds by MPI's local rank.";
  const ru_launch *launch = &job->launch;
  int twin = launcher_twin(job);
  if (twin >= 0)
    ru_raise(&job->findings, RU_LAUNCHER_MISMATCH, RUNUP_SEVERITY_WARNING, remedy,
             "%s is %d for both rank %d and rank %d, which share a host.", launch->variable,
             launch->local_rank, job->group.rank, twin);
  else if (launch->local_size >= 0 && launch->local_size != job->node.group.size)
    ru_raise(&job->findings, RU_LAUNCHER_MISMATCH, RUNUP_SEVERITY_WARNING, remedy,
             "%s counts %d ranks on this node, but the host has %d.", launch->name,
             launch->local_size, job->node.group.size);
}

void ru_audit_launch(ru_job *job, int world_size) {
  if (job->node.shared_size != job->node.group.size)
    ru_raise(&job->findings, RU_NODE_SPLIT, RUNUP_SEVERITY_NOTE,
             "List each host once for the launcher, and check that MPI's shared memory is on.",
             "MPI's shared-memory group has size %d, but the host has %d ranks. runup goes by the "
             "host.",
             job->node.shared_size, job->node.group.size);
  if (world_size == 1 && job->launch.size > 1)
    warn_of_separate_worlds(job);
  else if (job->group.size == world_size)
    compare_with_launcher(job);
}

/* Neither is enough alone: MIG slices share a PCI id, and some devices have no UUID. */
static bool is_same_device(const ru_seat *seat, const ru_device *device) {
  return strcmp(seat->pci, device->pci) == 0 && strcmp(seat->uuid, device->uuid) == 0;
}

static bool is_visible(const ru_seat *seat, const ru_gpu *gpu) {
  for (int ordinal = 0; ordinal < gpu->count; ordinal++)
    if (is_same_device(seat, &gpu->devices[ordinal]))
      return true;
  return false;
}

static void explain_sharing(const ru_job *job, char *why, size_t capacity) {
  const ru_binding *binding = &job->binding;
  if (binding->method == RU_BY_MAP) {
    ru_format(why, capacity, "as %s says", job->request.map_source);
  } else if (binding->method == RU_BY_KOKKOS || binding->method == RU_BY_PROGRAM) {
    ru_format(why, capacity, "where the program put them");
  } else if (binding->by_launcher && binding->method == RU_BY_LOCAL_RANK &&
             launcher_twin(job) >= 0) {
    ru_format(why, capacity,
              "because %s gave them one local rank, and a rank is not moved once MPI has started",
              job->launch.variable);
  } else {
    int usable = job->request.allowed.count > 0 ? job->request.allowed.count : job->gpu.count;
    ru_format(why, capacity, "because the node has %d ranks and this rank may use %d device%s",
              job->node.group.size, usable, usable == 1 ? "" : "s");
    char masks[RU_SENTENCES_SIZE / 2] = "";
    if (ru_append_masks(masks, sizeof masks))
      ru_append(why, capacity, ", under%s", masks);
  }
}

static void raise_sharing(ru_job *job, const ru_rank_set *sharers) {
  runup_sharing policy = job->settings.options.sharing;
  if (policy == RUNUP_SHARING_ALLOW)
    return;
  char ranks[RU_RANK_SET_TEXT_SIZE];
  char why[RU_SENTENCES_SIZE];
  ru_rank_set_format(sharers, ranks);
  explain_sharing(job, why, sizeof why);
  ru_raise(&job->findings, RU_DEVICE_SHARED,
           policy == RUNUP_SHARING_REFUSE ? RUNUP_SEVERITY_ERROR : RUNUP_SEVERITY_WARNING,
           "Give each rank a device of its own, or set RUNUP_SHARING=allow if this is intended.",
           "Ranks %s share device %d (%s), %s.", ranks, job->binding.ordinal,
           ru_job_device(job)->pci, why);
}

void ru_audit_devices(ru_job *job) {
  const ru_device *device = ru_job_device(job);
  if (!device)
    return;
  ru_rank_set sharers = {0};
  job->binding.peers_hidden = false;
  for (int i = 0; i < job->node.group.size; i++) {
    const ru_seat *seat = &job->node.seats[i];
    ru_rank_set one = ru_rank_set_of(seat->rank);
    if (seat->ordinal >= 0 && is_same_device(seat, device))
      sharers = ru_rank_set_join(&sharers, &one);
    else if (seat->ordinal >= 0 && !is_visible(seat, &job->gpu))
      job->binding.peers_hidden = true;
  }
  job->binding.sharers = sharers.count;
  if (sharers.count > 1)
    raise_sharing(job, &sharers);
}
