/* The audit compares what the launcher, MPI and the devices say, and raises findings. It changes
 * nothing, and sends no message. All but the last need ru_bind_after_mpi to have run. */
#pragma once

#include "placement/placement.h"

/* How many of the node's ranks have this device, or were refused it. */
static inline int ru_count_users(const ru_placement *placement, const ru_placement_input *in,
                                 int ordinal) {
  return ru_ranks_on_device(&placement->survey, in->node, &in->devices->at[ordinal]).count;
}

/* The launcher's ranks and nodes against MPI's. */
void ru_audit_launch(const ru_placement *placement, const ru_placement_input *in);

/* Another rank of the node to which the launcher gave our local rank, or -1. */
int ru_rank_with_same_local_rank(const ru_placement *placement, const ru_placement_input *in);

void ru_audit_sharing(const ru_placement *placement, const ru_placement_input *in);

/* Devices that were refused, passed over or left idle, and contexts that should not be there. */
void ru_audit_devices(const ru_placement *placement, const ru_placement_input *in);

/* A part of that, and of ru_audit_choice: a bound rank has fewer devices than it asked for. */
void ru_audit_device_count(const ru_placement *placement, const ru_placement_input *in);

/* Ranks of a node on devices of very different sizes. The second is for ru_audit_choice. */
void ru_audit_sizes(const ru_placement *placement, const ru_placement_input *in);
void ru_audit_chosen_sizes(const ru_placement *placement, const ru_placement_input *in, int ranks,
                           bool all_go_by_local_rank);

/* Memory that others hold on the rank's device. No rank of the node may have left init yet. */
void ru_audit_free_memory(const ru_placement *placement, const ru_placement_input *in);

void ru_audit_distance(const ru_placement *placement, const ru_placement_input *in);
void ru_audit_cores(const ru_placement *placement, const ru_placement_input *in);

/* The little that can be said after ru_choose_before_mpi, with no MPI to ask. */
void ru_audit_choice(const ru_placement *placement, const ru_placement_input *in);
