/* The part of the audit that concerns CPUs. */
#include "placement/audit.h"

void ru_audit_distance(ru_job *job) {
  const ru_site *site = &job->node.sites[job->node.group.rank];
  if (!site->far)
    return;
  char cpus[RU_CPU_LIST_SIZE];
  ru_cpus_format(&job->placement.affinity.given, cpus, sizeof cpus);
  const char *remedy = "Start the ranks unbound (mpirun --bind-to none, srun --cpu-bind=none) and "
                       "set RUNUP_CPU_BIND=near-device, or spread them over the domains with GPUs.";
  if (job->binding.method == RU_BY_MAP)
    remedy = "Drop the device map, and runup will choose the nearest devices.";
  else if (job->binding.method == RU_BY_ONLY_DEVICE)
    remedy = "Let each rank see all of the job's GPUs, or set RUNUP_CPU_BIND=near-device.";
  else if (job->placement.cores_answered)
    remedy =
        "Give the job enough CPUs in each NUMA domain with a GPU, and start the ranks unbound.";
  char domain[32] = "another NUMA domain";
  if (site->device_numa >= 0)
    RU_FORMAT(domain, "NUMA domain %d", site->device_numa);
  ru_raise(&job->findings, RU_DEVICE_FAR, RUNUP_SEVERITY_WARNING, remedy,
           "The rank runs on CPUs %s, far from its device %d (%s), which is in %s.", cpus,
           job->binding.ordinal, job->node.seats[job->node.group.rank].pci, domain);
}

static void warn_of_shared_core(ru_job *job, const ru_seat *own) {
  const ru_node *node = &job->node;
  ru_rank_set sharers = {0};
  for (int i = 0; node->sites[node->group.rank].on_one_core && i < node->group.size; i++) {
    ru_rank_set one = ru_rank_set_of(node->seats[i].rank);
    if (node->sites[i].on_one_core && ru_cpus_overlap(&node->seats[i].running, &own->running))
      sharers = ru_rank_set_join(&sharers, &one);
  }
  if (sharers.count < 2)
    return;
  char ranks[RU_RANK_SET_TEXT_SIZE];
  char cpus[RU_CPU_LIST_SIZE];
  ru_rank_set_format(&sharers, ranks);
  ru_cpus_format(&own->running, cpus, sizeof cpus);
  ru_raise(&job->findings, RU_CORE_SHARED, RUNUP_SEVERITY_WARNING,
           ru_cpus_equal(&own->running, &own->given)
               ? "Give each rank a core of its own."
               : "OMP_PROC_BIND puts each rank's first thread on its first CPU. Have the launcher "
                 "bind each rank to cores of its own, or unset OMP_PROC_BIND and OMP_PLACES.",
           "Ranks %s are pinned to one core (CPU %s).", ranks, cpus);
}

/* Counts the threads that have nowhere to run but on this rank's CPUs. */
static void warn_of_crowding(ru_job *job, const ru_seat *own, const char *cpus) {
  long threads = 0;
  int ranks = 0;
  for (int i = 0; own->threads > 1 && i < job->node.group.size; i++) {
    const ru_seat *seat = &job->node.seats[i];
    if (ru_cpus_within(&seat->given, &own->given)) {
      threads += seat->threads;
      ranks++;
    }
  }
  int room = ru_cpus_count(&own->given);
  if (room > 0 && threads > room)
    ru_raise(&job->findings, RU_TOO_MANY_THREADS, RUNUP_SEVERITY_WARNING,
             "Lower OMP_NUM_THREADS or KOKKOS_NUM_THREADS, or give each rank more CPUs (srun -c, "
             "mpirun --map-by slot:PE=).",
             "%ld threads of %d rank%s have only %d CPU%s (%s).", threads, ranks,
             ranks == 1 ? "" : "s", room, room == 1 ? "" : "s", cpus);
}

void ru_audit_cores(ru_job *job) {
  const ru_seat *own = &job->node.seats[job->node.group.rank];
  char cpus[RU_CPU_LIST_SIZE];
  ru_cpus_format(&own->given, cpus, sizeof cpus);

  warn_of_shared_core(job, own);
  warn_of_crowding(job, own, cpus);
}
