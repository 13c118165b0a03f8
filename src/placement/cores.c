/* RUNUP_CPU_BIND=near-device: moving a rank to the cores that the plan gives it. */
#include "placement/steps.h"

#include <string.h>

bool ru_wants_cores(const ru_placement_input *in) {
  return in->settings->options.cpu_bind == RUNUP_CPU_BIND_NEAR_DEVICE && in->devices->count > 0;
}

bool ru_awaits_cores(const ru_placement *placement, const ru_placement_input *in) {
  return ru_wants_cores(in) && !placement->cores_decided;
}

void ru_warn_of_kept_cpus(ru_findings *findings, const char *cause, const char *remedy) {
  ru_raise(findings, RU_CPU_BIND_FAILED, RUNUP_SEVERITY_WARNING, remedy,
           "RUNUP_CPU_BIND is near-device, but the rank keeps its CPUs: %s.", cause);
}

void ru_take_cores(ru_placement *placement, const ru_cpus *cores, ru_findings *findings) {
  if (!placement->cores_decided)
    placement->original_cpus = placement->affinity.given;
  placement->cores_decided = true;
  if (placement->affinity.openmp_has_places) {
    ru_warn_of_kept_cpus(findings,
                         "OpenMP fixed the places of its threads before the program began",
                         "Unset OMP_PROC_BIND and OMP_PLACES, or bind with the launcher.");
  } else if (!RUNUP_HAVE_HWLOC) {
    ru_warn_of_kept_cpus(findings, "this runup was built without hwloc",
                         "Build with RUNUP_WITH_HWLOC=ON.");
  } else if (ru_cpus_count(cores) == 0) {
    ru_warn_of_kept_cpus(findings, "the node's ranks have too few CPUs between them for one each",
                         "Ask for at least one CPU for each rank.");
  } else {
    int error = ru_affinity_set(cores);
    if (error)
      ru_warn_of_kept_cpus(findings, strerror(error),
                           "Start the ranks unbound, so that each may use all of the job's CPUs.");
    placement->affinity = ru_affinity_read();
    if (placement->starts_program)
      placement->affinity.given = placement->affinity.running;
  }
}
