#include "planner/locality.h"

#include "base/text.h"

#include <string.h>
#include <sys/param.h>

static int numa_of(const ru_topology *topology, const ru_cpus *cpus) {
  int domain = ru_topology_domain(topology, cpus);
  return domain < 0 ? -1 : topology->domains[domain].number;
}

ru_locality ru_locality_of(const ru_topology *topology, const ru_cpus *cpus, const char *pci,
                           int turn) {
  ru_locality locality;
  memset(&locality, 0, sizeof locality);
  locality.numa = locality.device_numa = -1;
  if (!topology)
    return locality;
  const ru_pci_device *gpu = ru_topology_gpu(topology, pci);
  const ru_pci_device *card =
      ru_topology_nearest_card(topology, gpu, cpus, gpu ? (int)(gpu - topology->gpus) : turn);
  ru_cpus cores = ru_topology_cores(topology, cpus);
  locality.numa = numa_of(topology, cpus);
  locality.device_numa = gpu ? numa_of(topology, &gpu->cpus) : -1;
  locality.far = ru_topology_far(topology, cpus, gpu);
  RU_FORMAT(locality.card, "%s", card ? card->name : "");
  ru_cpus_format(&cores, locality.cores, sizeof locality.cores);
  return locality;
}

static void report_parts(const ru_topology *topology, const ru_pci_device *parts, int count,
                         ru_reported_part *reported) {
  for (int p = 0; p < count; p++) {
    RU_FORMAT(reported[p].name, "%s", parts[p].name);
    RU_FORMAT(reported[p].pci, "%s", parts[p].pci);
    reported[p].numa = numa_of(topology, &parts[p].cpus);
  }
}

void ru_hardware_fill(ru_hardware *hardware, const ru_topology *topology) {
  memset(hardware, 0, sizeof *hardware);
  if (!topology)
    return;
  hardware->domain_count = MIN(topology->domain_count, RU_REPORTED_DOMAINS);
  hardware->gpu_count = MIN(topology->gpu_count, RU_REPORTED_PARTS);
  hardware->card_count = MIN(topology->card_count, RU_REPORTED_PARTS);
  for (int d = 0; d < hardware->domain_count; d++) {
    const ru_domain *domain = &topology->domains[d];
    ru_cpus cores = ru_topology_cores(topology, &domain->cpus);
    hardware->domains[d].number = domain->number;
    hardware->domains[d].first_core = ru_cpus_count(&cores) ? ru_cpus_next(&cores, -1) : 0;
    hardware->domains[d].core_count = ru_cpus_count(&cores);
    ru_cpus_format(&domain->cpus, hardware->domains[d].cpus, sizeof hardware->domains[d].cpus);
  }
  report_parts(topology, topology->gpus, hardware->gpu_count, hardware->gpus);
  report_parts(topology, topology->cards, hardware->card_count, hardware->cards);
  hardware->key = ru_hash_bytes(RU_HASH_START, hardware, sizeof *hardware) | 1;
}
