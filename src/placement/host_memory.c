#include "placement/host_memory.h"

#include "base/call.h"
#include "topology/memory.h"

#include <string.h>

static void warn_of_kept_policy(ru_findings *findings, const char *cause, const char *remedy) {
  ru_raise(findings, RU_MEMORY_BIND_FAILED, RUNUP_SEVERITY_WARNING, remedy,
           "RUNUP_MEMORY_BIND is near-device, but the rank keeps its memory policy: %s.", cause);
}

/* The numbers of the domains that have some of the first CPUs. A device may hang off a package with
 * several, so those with the rank's own CPUs are preferred. */
static ru_cpus domains_near(const ru_topology *topology, const ru_cpus *next_to_devices,
                            const ru_cpus *own) {
  ru_cpus near = {0};
  ru_cpus near_and_own = {0};
  for (int d = 0; d < topology->domain_count; d++) {
    const ru_domain *domain = &topology->domains[d];
    if (!ru_cpus_overlap(&domain->cpus, next_to_devices))
      continue;
    ru_cpus_add(&near, domain->number);
    if (ru_cpus_overlap(&domain->cpus, own))
      ru_cpus_add(&near_and_own, domain->number);
  }
  return ru_cpus_count(&near_and_own) > 0 ? near_and_own : near;
}

static void prefer_near_domains(const ru_placement_input *in, const ru_device_list *devices,
                                const ru_cpus *cpus, const ru_topology *topology,
                                ru_memory_binding *bound) {
  ru_cpus next_to_devices = {0};
  for (int i = 0; i < devices->count; i++) {
    const ru_pci_device *gpu = ru_topology_gpu(topology, in->devices->at[devices->at[i]].pci);
    if (gpu)
      ru_cpus_add_all(&next_to_devices, &gpu->cpus);
  }
  ru_cpus domains = domains_near(topology, &next_to_devices, cpus);
  int count = ru_cpus_count(&domains);
  if (count == 0) {
    warn_of_kept_policy(in->findings, "hwloc does not show its device",
                        "See whether `lstopo` lists the GPUs, and check HWLOC_XMLFILE.");
    return;
  }
  /* Preferring them all gains nothing, and a kernel before 5.15 would take only the first. */
  if (count > 1 && count == topology->domain_count)
    return;
  ru_note_call(RU_CALLEE_LIBRARY, "hwloc_set_membind");
  int error = ru_memory_prefer(&domains);
  if (!error) {
    ru_cpus_format(&domains, bound->domains, sizeof bound->domains);
    return;
  }
  char cause[RU_SENTENCES_SIZE / 2];
  RU_FORMAT(cause, "NUMA domain %s was refused (%s)", ru_cpus_to_text(&domains).text,
            strerror(error));
  warn_of_kept_policy(in->findings, cause,
                      "Let the job use that domain's memory. A container must allow the system "
                      "call set_mempolicy.");
}

ru_memory_binding ru_bind_memory(const ru_placement_input *in, const ru_device_list *devices,
                                 const ru_cpus *cpus, ru_lazy_topology *node) {
  ru_memory_binding bound = {""};
  if (in->settings->options.memory_bind != RUNUP_MEMORY_BIND_NEAR_DEVICE)
    return bound;
  const ru_topology *topology = ru_node_topology(node);
  if (topology)
    prefer_near_domains(in, devices, cpus, topology, &bound);
  else
    warn_of_kept_policy(in->findings, RU_NO_TOPOLOGY, RU_NO_TOPOLOGY_REMEDY);
  return bound;
}
