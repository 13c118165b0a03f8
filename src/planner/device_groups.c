#include "planner/device_groups.h"

#include "planner/core_split.h"

#include <limits.h>

/* Domains are evened out before packages. That still uses every package, whereas even packages
 * could double up in the one domain of a package while another package has domains to spare. */
typedef enum { DOMAIN, PACKAGE, NEXT_CPUS, GPU } level;
static const level outermost_first[RU_MATCH_LEVELS] = {PACKAGE, DOMAIN, NEXT_CPUS, GPU};

static ru_cpus cpus_around(const ru_topology *topology, const ru_pci_device *gpu, level kind) {
  if (!gpu)
    return topology->cpus;
  if (kind == PACKAGE)
    return ru_topology_package_cpus(topology, &gpu->cpus);
  return kind == DOMAIN ? ru_topology_near_cpus(topology, &gpu->cpus) : gpu->cpus;
}

static bool sit_together(const ru_topology *topology, const ru_pci_device *a,
                         const ru_pci_device *b, level kind) {
  if (a == b || kind == GPU)
    return a == b;
  ru_cpus around_a = cpus_around(topology, a, kind);
  ru_cpus around_b = cpus_around(topology, b, kind);
  return ru_cpus_equal(&around_a, &around_b);
}

/* The group of this level, from `first` on, whose founder the device sits with. Else the next. */
static int find_group(const ru_topology *topology, const ru_match_groups *groups, int first,
                      const ru_pci_device *const *founders, const ru_pci_device *gpu, int parent) {
  int g = first;
  while (g < groups->count &&
         !(groups->at[g].parent == parent &&
           sit_together(topology, gpu, founders[g - first], groups->at[g].level)))
    g++;
  return g;
}

void ru_group_devices(const ru_topology *topology, const ru_pci_device *const *gpus,
                      int device_count, const ru_cpus *pool, int rank_count,
                      ru_match_groups *groups) {
  bool whole_cores = ru_has_core_for_each(topology, pool, rank_count);
  groups->count = 0;
  for (int d = 0; d < device_count; d++)
    groups->group_of[d] = -1;
  for (int depth = 0; depth < RU_MATCH_LEVELS; depth++) {
    level kind = outermost_first[depth];
    const ru_pci_device *founders[RU_PLAN_MAX_DEVICES] = {NULL};
    for (int d = 0, first = groups->count; d < device_count; d++) {
      int parent = groups->group_of[d];
      groups->group_of[d] = find_group(topology, groups, first, founders, gpus[d], parent);
      if (groups->group_of[d] < groups->count)
        continue;
      ru_cpus around = cpus_around(topology, gpus[d], kind);
      ru_cpus cpus = ru_cpus_common(&around, pool);
      ru_cpus units = whole_cores ? ru_topology_cores(topology, &cpus) : cpus;
      founders[groups->count - first] = gpus[d];
      groups->at[groups->count++] =
          (ru_match_group){parent, kind, .room = kind == GPU ? INT_MAX : ru_cpus_count(&units)};
    }
  }
}
