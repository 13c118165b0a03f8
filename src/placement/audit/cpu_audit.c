/* The part of the audit that concerns CPUs. */
#include "placement/audit/audit.h"

#include "placement/steps.h"

void ru_audit_distance(const ru_placement *placement, const ru_placement_input *in) {
  const ru_locality *locality = &placement->survey.localities[in->node->comm.rank];
  if (!locality->far || !ru_bound_device(placement, in))
    return;
  const char *remedy = "Start the ranks unbound (mpirun --bind-to none, srun --cpu-bind=none) and "
                       "set RUNUP_CPU_BIND=near-device, or spread them over the domains with GPUs.";
  if (placement->binding.method == RU_BY_MAP)
    remedy = "Drop the device map, and runup will choose the nearest devices.";
  else if (placement->binding.method == RU_BY_ONLY_DEVICE)
    remedy = "Let each rank see all of the job's GPUs, or set RUNUP_CPU_BIND=near-device.";
  else if (ru_has_planned_cores(&placement->cpus))
    remedy =
        "Give the job enough CPUs in each NUMA domain with a GPU, and start the ranks unbound.";
  char domain[32] = "another NUMA domain";
  if (locality->device_numa >= 0)
    RU_FORMAT(domain, "NUMA domain %d", locality->device_numa);
  ru_raise(in->findings, RU_DEVICE_FAR, RUNUP_SEVERITY_WARNING, remedy,
           "The rank runs on CPUs %s, far from its device %d (%s), which is in %s.",
           ru_cpus_to_text(&placement->cpus.affinity.given).text, placement->binding.ordinal,
           placement->survey.ranks[in->node->comm.rank].pci, domain);
}

static void warn_of_shared_core(const ru_placement *placement, const ru_placement_input *in,
                                const ru_local_rank_info *own) {
  const ru_locality *localities = placement->survey.localities;
  ru_rank_set sharers = {0};
  for (int i = 0; localities[in->node->comm.rank].on_one_core && i < in->node->comm.size; i++)
    if (localities[i].on_one_core &&
        ru_cpus_overlap(&placement->survey.ranks[i].running, &own->running))
      ru_rank_set_add(&sharers, in->node->ranks[i]);
  if (sharers.count < 2)
    return;
  ru_raise(in->findings, RU_CORE_SHARED, RUNUP_SEVERITY_WARNING,
           ru_cpus_equal(&own->running, &own->given)
               ? "Give each rank a core of its own, as srun --cpu-bind=cores and mpirun --bind-to "
                 "core do."
               : "OMP_PROC_BIND puts each rank's first thread on its first CPU. Have the launcher "
                 "bind each rank to cores of its own, or unset OMP_PROC_BIND and OMP_PLACES.",
           "Ranks %s are pinned to one core (CPU %s).", ru_rank_set_to_text(&sharers).text,
           ru_cpus_to_text(&own->running).text);
}

/* Counts the threads that have nowhere to run but on this rank's CPUs. */
static void warn_of_crowding(const ru_placement *placement, const ru_placement_input *in,
                             const ru_local_rank_info *own) {
  long threads = 0;
  int ranks = 0;
  for (int i = 0; own->threads > 1 && i < in->node->comm.size; i++) {
    const ru_local_rank_info *other = &placement->survey.ranks[i];
    if (ru_cpus_within(&other->given, &own->given)) {
      threads += other->threads;
      ranks++;
    }
  }
  int room = ru_cpus_count(&own->given);
  if (room > 0 && threads > room)
    ru_raise(in->findings, RU_TOO_MANY_THREADS, RUNUP_SEVERITY_WARNING,
             "Lower OMP_NUM_THREADS or KOKKOS_NUM_THREADS, or give each rank more CPUs (srun -c, "
             "mpirun --map-by slot:PE=).",
             "%ld threads of %d rank%s have only %d CPU%s (%s).", threads, ranks,
             ranks == 1 ? "" : "s", room, room == 1 ? "" : "s", ru_cpus_to_text(&own->given).text);
}

void ru_audit_cores(const ru_placement *placement, const ru_placement_input *in) {
  const ru_local_rank_info *own = &placement->survey.ranks[in->node->comm.rank];
  warn_of_shared_core(placement, in, own);
  warn_of_crowding(placement, in, own);
}
