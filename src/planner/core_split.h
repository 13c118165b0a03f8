/* Shares a node's cores out among its ranks, near their devices. */
#pragma once

#include "planner/distance.h"

/* Gives each rank r a share of `pool` near gpus[r], which is NULL for a rank with no known device.
 *
 * Shares are disjoint, and made of whole cores unless there are fewer cores than ranks. No share is
 * above an equal part of the pool, and none mixes near cores with far ones, so cores that are far
 * from every device may be left over. Returns false if `pool` has fewer CPUs than there are ranks,
 * or memory runs out. */
bool ru_split_cpus(const ru_topology *topology, const ru_cpus *pool,
                   const ru_pci_device *const *gpus, int rank_count, ru_cpus *shares);
