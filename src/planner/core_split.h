/* Shares a node's cores out among its ranks, near their devices. */
#pragma once

#include "planner/distance.h"

/* Whether `pool` can be shared out by whole cores. */
bool ru_has_core_for_each(const ru_topology *topology, const ru_cpus *pool, int rank_count);

/* Gives each rank r a share of `pool` near next_to_devices[r], the CPUs next to its devices.
 * That set is empty for a rank with no known device.
 *
 * Shares are disjoint, and made of whole cores unless there are fewer cores than ranks. They follow
 * the L3 caches where that is fair. None mixes near cores with far ones. A core is left over only
 * if it is outside the NUMA domains of all these devices, and a rank with no near core gets at most
 * an equal part of the pool. Returns false if `pool` has fewer CPUs than there are ranks, or memory
 * runs out. */
bool ru_split_cpus(const ru_topology *topology, const ru_cpus *pool, const ru_cpus *next_to_devices,
                   int rank_count, ru_cpus *shares);
