/* The parts of a node over which ranks are spread, as groups of devices for the matching. */
#pragma once

#include "planner/distance.h"
#include "planner/matching.h"

/* Groups the devices by package, NUMA domain, the CPUs next to them, and the GPU that they are
 * partitions of. gpus[d] is NULL where the place of device d is unknown. A group has room for as
 * many ranks as it has cores of `pool`, which `rank_count` ranks will share out. */
void ru_group_devices(const ru_topology *topology, const ru_pci_device *const *gpus,
                      int device_count, const ru_cpus *pool, int rank_count,
                      ru_match_groups *groups);
