#include "planner/distance.h"

#include <limits.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

/* Latencies to assume where the firmware gives none. */
enum { SAME_DOMAIN = 10, SAME_PACKAGE = 12, OTHER_PACKAGE = 32 };
enum { MEAN_SCALE = 16 };

const ru_pci_device *ru_topology_gpu(const ru_topology *topology, const char *pci) {
  const char *function = strchr(pci, '.');
  if (!topology || !function)
    return NULL;
  const ru_pci_device *first_function = NULL;
  for (int g = 0; g < topology->gpu_count; g++) {
    const ru_pci_device *gpu = &topology->gpus[g];
    if (strcasecmp(gpu->pci, pci) == 0)
      return gpu;
    if (!first_function && strncasecmp(gpu->pci, pci, (size_t)(function - pci) + 1) == 0)
      first_function = gpu;
  }
  return first_function;
}

int ru_topology_domain(const ru_topology *topology, const ru_cpus *cpus) {
  ru_cpus known = ru_cpus_common(cpus, &topology->cpus);
  for (int d = 0; d < topology->domain_count; d++)
    if (ru_cpus_overlap(&known, &topology->domains[d].cpus))
      return ru_cpus_within(&known, &topology->domains[d].cpus) ? d : -1;
  return -1;
}

ru_cpus ru_topology_cores(const ru_topology *topology, const ru_cpus *cpus) {
  if (!topology)
    return *cpus;
  ru_cpus cores = {0};
  RU_EACH_CPU(cpu, cpus) {
    if (ru_cpus_has(&topology->cpus, cpu))
      ru_cpus_add(&cores, topology->core_of[cpu]);
  }
  return cores;
}

static int latency(const ru_topology *topology, int from, int to) {
  if (from == to)
    return SAME_DOMAIN;
  int given = topology->latencies ? topology->latencies[(from * topology->domain_count) + to] : 0;
  if (given > SAME_DOMAIN)
    return given;
  bool together = topology->domains[from].package == topology->domains[to].package;
  return together ? SAME_PACKAGE : OTHER_PACKAGE;
}

/* The distance to a device from those CPUs of a domain that are not next to it. */
static int domain_distance(const ru_topology *topology, int from, const ru_cpus *next_to_device) {
  int least = INT_MAX;
  for (int to = 0; to < topology->domain_count; to++)
    if (ru_cpus_overlap(&topology->domains[to].cpus, next_to_device))
      least = MIN(least, latency(topology, from, to));
  if (least == INT_MAX)
    least = OTHER_PACKAGE;
  return 1 + (2 * (least - SAME_DOMAIN));
}

int ru_topology_distance(const ru_topology *topology, const ru_cpus *cpus,
                         const ru_pci_device *device) {
  if (!device || ru_cpus_within(&topology->cpus, cpus))
    return 0;
  int total = 0;
  int count = 0;
  for (int d = 0; d < topology->domain_count; d++) {
    ru_cpus here = ru_cpus_common(cpus, &topology->domains[d].cpus);
    int here_count = ru_cpus_count(&here);
    if (here_count == 0)
      continue;
    ru_cpus next_to_it = ru_cpus_common(&here, &device->cpus);
    total +=
        (here_count - ru_cpus_count(&next_to_it)) * domain_distance(topology, d, &device->cpus);
    count += here_count;
  }
  return count ? ((total * MEAN_SCALE) + count - 1) / count : 0;
}

int ru_topology_least_distance(const ru_topology *topology, const ru_cpus *cpus,
                               const ru_cpus *next_to_device) {
  if (ru_cpus_overlap(cpus, next_to_device))
    return 0;
  int least = INT_MAX;
  for (int d = 0; d < topology->domain_count; d++)
    if (ru_cpus_overlap(cpus, &topology->domains[d].cpus))
      least = MIN(least, domain_distance(topology, d, next_to_device));
  return least == INT_MAX ? 0 : least;
}

ru_cpus ru_topology_near_cpus(const ru_topology *topology, const ru_cpus *cpus) {
  ru_cpus near = *cpus;
  for (int d = 0; d < topology->domain_count; d++)
    if (ru_cpus_overlap(&topology->domains[d].cpus, cpus))
      ru_cpus_add_all(&near, &topology->domains[d].cpus);
  return near;
}

ru_cpus ru_topology_package_cpus(const ru_topology *topology, const ru_cpus *cpus) {
  ru_cpus around = *cpus;
  for (int own = 0; own < topology->domain_count; own++) {
    if (!ru_cpus_overlap(&topology->domains[own].cpus, cpus))
      continue;
    for (int d = 0; d < topology->domain_count; d++)
      if (topology->domains[d].package == topology->domains[own].package)
        ru_cpus_add_all(&around, &topology->domains[d].cpus);
  }
  return around;
}

bool ru_topology_far(const ru_topology *topology, const ru_cpus *cpus,
                     const ru_pci_device *device) {
  if (!device || !ru_cpus_overlap(cpus, &topology->cpus))
    return false;
  ru_cpus near = ru_topology_near_cpus(topology, &device->cpus);
  return !ru_cpus_overlap(cpus, &near);
}

static int shared_bridges(const ru_pci_device *a, const ru_pci_device *b) {
  int shared = 0;
  while (shared < a->bridge_count && shared < b->bridge_count &&
         a->bridges[shared] == b->bridges[shared])
    shared++;
  return shared;
}

int ru_topology_separation(const ru_topology *topology, const ru_pci_device *a,
                           const ru_pci_device *b) {
  if (!a || !b || a == b)
    return 0;
  int by_bridges = 1 + RU_MAX_BRIDGES - shared_bridges(a, b);
  return (MEAN_SCALE * ru_topology_least_distance(topology, &a->cpus, &b->cpus)) + by_bridges;
}

int ru_topology_card_distance(const ru_topology *topology, const ru_pci_device *gpu,
                              const ru_cpus *cpus, const ru_pci_device *card) {
  if (!gpu)
    return ru_topology_distance(topology, cpus, card);
  int shared = shared_bridges(gpu, card);
  return shared ? -shared : ru_topology_distance(topology, &gpu->cpus, card);
}

const ru_pci_device *ru_topology_nearest_card(const ru_topology *topology, const ru_pci_device *gpu,
                                              const ru_cpus *cpus, int turn) {
  int least = INT_MAX;
  int equals = 0;
  for (int c = 0; c < topology->card_count; c++) {
    int distance = ru_topology_card_distance(topology, gpu, cpus, &topology->cards[c]);
    if (distance < least) {
      least = distance;
      equals = 0;
    }
    equals += distance == least;
  }
  int skip = equals ? turn % equals : 0;
  for (int c = 0; c < topology->card_count; c++)
    if (ru_topology_card_distance(topology, gpu, cpus, &topology->cards[c]) == least && skip-- == 0)
      return &topology->cards[c];
  return NULL;
}
