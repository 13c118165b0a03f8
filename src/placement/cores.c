#include "placement/cores.h"

#include "placement/lazy_topology.h"

#include <string.h>

void ru_warn_of_kept_cpus(ru_findings *findings, const char *cause, const char *remedy) {
  ru_raise(findings, RU_CPU_BIND_FAILED, RUNUP_SEVERITY_WARNING, remedy,
           "RUNUP_CPU_BIND is near-device, but the rank keeps its CPUs: %s.", cause);
}

void ru_take_cores(ru_cpu_binding *cpus, const ru_assignment *assignment,
                   const ru_placement_input *in) {
  ru_findings *findings = in->findings;
  if (!ru_has_planned_cores(cpus))
    cpus->before_plan = cpus->affinity.given;
  if (cpus->affinity.openmp_has_places) {
    ru_warn_of_kept_cpus(findings,
                         "OpenMP fixed the places of its threads before the program began",
                         "Unset OMP_PROC_BIND and OMP_PLACES, or bind with the launcher.");
  } else if (assignment->lacks_topology) {
    ru_warn_of_kept_cpus(findings, RU_NO_TOPOLOGY, RU_NO_TOPOLOGY_REMEDY);
  } else if (ru_cpus_count(&assignment->cores) == 0) {
    ru_warn_of_kept_cpus(findings, "the node's ranks have too few CPUs between them for one each",
                         "Ask for at least one CPU for each rank.");
  } else {
    int error = ru_affinity_set(&assignment->cores);
    if (error)
      ru_warn_of_kept_cpus(findings, strerror(error),
                           "Start the ranks unbound, so that each may use all of the job's CPUs.");
    cpus->affinity = ru_affinity_read();
    if (in->starts_program)
      cpus->affinity.given = cpus->affinity.running;
  }
}
