/* Which devices belong together, for ranks that want several. */
#pragma once

#include "planner/matching.h"
#include "planner/request.h"

/* The devices that the ranks of a node choose from. gpus[d] is NULL where the place of device d is
 * unknown. */
typedef struct {
  const ru_topology *topology; /* may be NULL */
  int count;
  const ru_pci_device *gpus[RU_PLAN_MAX_DEVICES];
} ru_node_devices;

/* One rank's choices, and how it orders those that the matching finds equally good. */
typedef struct {
  ru_match_choice at[RU_MAX_CANDIDATES];
  int reluctance[RU_MAX_CANDIDATES];
} ru_rank_choices;

/* Proposes to each rank in turn a set of devices that are near it and near each other, and replaces
 * its reluctance with the outcome: least for the set's first device, then for its others, and then
 * by the distance from that set. If `spreads`, the sets go to different parts of the node.
 *
 * The matching cannot weigh pairs of devices, which is why this comes first. The matching then
 * overrules a proposal that costs balance or nearness. False if memory runs out. */
bool ru_propose_device_sets(const ru_node_devices *devices, const ru_match_rank *ranks,
                            int rank_count, bool spreads, ru_rank_choices *choices);
