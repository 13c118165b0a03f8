#include "placement/audit.h"

#include "placement/offers.h"
#include "placement/planning.h"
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

ru_rank_set ru_claimants_of(const ru_job *job, int ordinal) {
  uint64_t identity = ru_device_identity(job->gpu.devices, ordinal, ru_environ());
  ru_rank_set claimants = {0};
  for (int i = 0; i < job->node.group.size; i++) {
    ru_rank_set one = ru_rank_set_of(job->node.seats[i].rank);
    if (job->node.seats[i].identity == identity)
      claimants = ru_rank_set_join(&claimants, &one);
  }
  return claimants;
}

static bool hides_mig_slices(const ru_job *job) {
  const char *mask = ru_env_value(ru_environ(), "CUDA_VISIBLE_DEVICES");
  return job->gpu.count == 1 && mask && strstr(mask, "MIG-") && strchr(mask, ',');
}

static bool program_put_a_sharer(const ru_job *job) {
  const ru_seat *seats = job->node.seats;
  for (int i = 0; i < job->node.group.size; i++)
    if (seats[i].put_by_program && seats[i].identity == seats[job->node.group.rank].identity)
      return true;
  return false;
}

static void explain_sharing(const ru_job *job, char *why, size_t capacity) {
  const ru_binding *binding = &job->binding;
  if (program_put_a_sharer(job)) {
    ru_format(why, capacity, "where the program put them");
  } else if (binding->method == RU_BY_MAP) {
    ru_format(why, capacity, "as %s says", job->request.map_source);
  } else if (binding->by_launcher && binding->method == RU_BY_LOCAL_RANK &&
             launcher_twin(job) >= 0) {
    ru_format(why, capacity,
              "because %s gave them one local rank, and a rank is not moved once MPI has started",
              job->launch.variable);
  } else {
    int usable = job->placement.usable.count;
    ru_format(why, capacity, "because the node has %d ranks and this rank may use %d device%s",
              job->node.group.size, usable, usable == 1 ? "" : "s");
    char masks[RU_SENTENCES_SIZE / 2] = "";
    if (ru_append_masks(masks, sizeof masks))
      ru_append(why, capacity, ", under%s", masks);
  }
}

static const char sharing_remedy[] =
    "Give each rank a device of its own, or set RUNUP_SHARING=allow if this is intended.";

static runup_severity sharing_severity(const ru_job *job) {
  return job->settings.options.sharing == RUNUP_SHARING_REFUSE ? RUNUP_SEVERITY_ERROR
                                                               : RUNUP_SEVERITY_WARNING;
}

static void raise_sharing(ru_job *job, const ru_rank_set *sharers) {
  if (job->settings.options.sharing == RUNUP_SHARING_ALLOW)
    return;
  char ranks[RU_RANK_SET_TEXT_SIZE];
  char why[RU_SENTENCES_SIZE];
  ru_rank_set_format(sharers, ranks);
  explain_sharing(job, why, sizeof why);
  char remedy[RU_SENTENCES_SIZE];
  RU_FORMAT(remedy, "%s", sharing_remedy);
  ru_explain_masks(ru_environ(), ru_backend.vendor, remedy, sizeof remedy);
  if (hides_mig_slices(job))
    RU_APPEND(remedy, " A process gets only the first MIG slice of its list: name one slice for "
                      "each rank in CUDA_VISIBLE_DEVICES.");
  ru_raise(&job->findings, RU_DEVICE_SHARED, sharing_severity(job), remedy,
           "Ranks %s share device %d (%s), %s.", ranks, job->binding.ordinal,
           ru_job_device(job)->pci, why);
}

/* Then they share nothing, and the refusal is the finding. */
static bool sharers_were_refused(const ru_job *job) {
  const ru_seat *seats = job->node.seats;
  for (int i = 0; i < job->node.group.size; i++)
    if (seats[i].ordinal < 0 && seats[i].identity == seats[job->node.group.rank].identity)
      return true;
  return false;
}

static bool peers_are_hidden(const ru_job *job) {
  int out_of_sight = 0;
  for (int i = 0; i < job->node.group.size; i++)
    out_of_sight += job->node.seats[i].identity != 0;
  for (int ordinal = 0; ordinal < job->gpu.count; ordinal++)
    out_of_sight -= ru_claimants_of(job, ordinal).count;
  return out_of_sight > 0;
}

void ru_audit_devices(ru_job *job) {
  if (!ru_job_device(job))
    return;
  ru_rank_set sharers = ru_claimants_of(job, job->binding.ordinal);
  job->binding.peers_hidden = peers_are_hidden(job);
  job->binding.sharers = sharers.count;
  if (sharers.count > 1 && !sharers_were_refused(job))
    raise_sharing(job, &sharers);
}

void ru_audit_choice(ru_job *job) {
  const char *variable = job->settings.local_rank_var;
  if (job->binding.ordinal < 0 && job->gpu.count > 0 && !ru_raised_error(&job->findings))
    ru_raise(&job->findings, RU_BOUND_LATE, RUNUP_SEVERITY_ERROR,
             "If the launcher sets a local rank, name its variable in RUNUP_LOCAL_RANK_VAR.",
             "No local rank could be trusted%s%s, so no device can be chosen without MPI.",
             variable[0] ? " from " : "", variable);
  if (ru_awaits_cores(job))
    ru_raise(&job->findings, RU_CPU_BIND_FAILED, RUNUP_SEVERITY_WARNING, "Bind with the launcher.",
             "RUNUP_CPU_BIND is near-device, but the rank keeps its CPUs: the node's ranks did not "
             "meet.");
  /* Without a meeting, a rank still knows that the lower local ranks exist. */
  int ranks = job->launch.local_size > 0 ? job->launch.local_size : job->launch.local_rank + 1;
  if (job->binding.planning == RU_NOT_PLANNED && job->binding.method == RU_BY_LOCAL_RANK)
    job->placement.busiest = (ranks - 1) / job->placement.usable.count + 1;
  if (job->placement.busiest > 1 && job->settings.options.sharing != RUNUP_SHARING_ALLOW)
    ru_raise(&job->findings, RU_DEVICE_SHARED, sharing_severity(job), sharing_remedy,
             "Up to %d of the node's %d ranks share one device.", job->placement.busiest, ranks);
}
