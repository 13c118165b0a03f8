/* What the files of this folder share. */
#pragma once

#include "placement/placement.h"

/* The rank's device, or NULL. */
static inline const ru_device *ru_bound_device(const ru_placement *placement,
                                               const ru_placement_input *in) {
  return placement->binding.ordinal >= 0 ? &in->devices->at[placement->binding.ordinal] : NULL;
}

static inline bool ru_is_own_device(const ru_placement *placement, int ordinal) {
  return placement->binding.ordinal >= 0 && ru_device_list_has(&placement->chosen, ordinal);
}

static inline int ru_devices_wanted(const ru_placement_input *in) {
  return in->settings->options.devices_per_rank;
}

/* Whether the node may have ranks of the launch that are not in the job's communicator. */
static inline bool ru_node_may_have_other_ranks(const ru_placement_input *in) {
  return in->job.size > 0 && !in->launch->is_interactive &&
         (in->job.size < in->world_size || in->job.size < in->launch->size) &&
         in->launch->local_size != in->node->comm.size;
}

/* The same, where the launcher's local rank counts those too. */
static inline bool ru_node_has_other_ranks(const ru_placement_input *in) {
  return ru_node_may_have_other_ranks(in) && in->launch->local_rank >= 0;
}

/* ---- early_plan.c and node_plan.c. `alone` is what the rank would choose by itself, and is
 * returned if there is no plan; `chosen` has all the devices of either choice. The second is
 * collective over the node, after ru_share_local_info. ---- */

ru_choice ru_plan_at_meeting(ru_placement *placement, const ru_placement_input *in, ru_choice alone,
                             bool starts_mpi);
ru_choice ru_plan_through_mpi(ru_placement *placement, const ru_placement_input *in,
                              ru_choice alone);

void ru_fill_request(ru_placement_request *request, const ru_placement *placement,
                     const ru_placement_input *in, ru_choice alone);
/* Whether it has a choice of several devices, which are to be near each other. */
static inline bool ru_wants_neighbours(const ru_placement_request *request) {
  return request->device_count > 1 && request->candidate_count > request->device_count;
}
/* NULL where it could not change the plan. */
const ru_topology *ru_topology_for(ru_placement *placement, const ru_placement_request *requests,
                                   int count);
ru_choice ru_apply_assignment(ru_placement *placement, const ru_placement_input *in,
                              ru_choice alone, const ru_assignment *assignment,
                              ru_planning planning);

/* ---- meeting_answer.c ---- */

typedef struct ru_meeting_answer {
  ru_assignment assignment;
  ru_card_choice card; /* not planned unless the leader wants a card too */
  int exclusive_count; /* as in ru_placement */
} ru_meeting_answer;

bool ru_answer_requests(ru_placement *placement, const ru_placement_input *in,
                        const ru_placement_request *requests, int count,
                        ru_meeting_answer *answers);
ru_choice ru_follow_answer(ru_placement *placement, const ru_placement_input *in, ru_choice alone,
                           const ru_meeting_answer *answer);

/* ---- claims.c ---- */

/* Each returns a descriptor, or -1. The lock or the claim lasts until that is closed. */
int ru_lock_claims(const ru_launch *launch);
int ru_claim_device(const ru_launch *launch, uint64_t identity);

/* ru_assign for the placement's own arrays, under the lock. */
bool ru_assign_around_claims(ru_placement *placement, const ru_placement_input *in,
                             const ru_topology *topology);

/* ---- cores.c ---- */

bool ru_wants_cores(const ru_placement_input *in);
/* Whether it wants them, and no plan has decided on that yet. */
bool ru_awaits_cores(const ru_placement *placement, const ru_placement_input *in);
/* Moves the rank to the cores that a plan gave it, or warns that it cannot. */
void ru_take_cores(ru_placement *placement, const ru_cpus *cores, ru_findings *findings);
void ru_warn_of_kept_cpus(ru_findings *findings, const char *cause, const char *remedy);

/* ---- host_memory.c and cards.c ---- */

/* The cause and the remedy where ru_node_topology gives none. */
#define RU_NO_TOPOLOGY                                                                             \
  (RUNUP_HAVE_HWLOC ? "hwloc could not read the node" : "this runup was built without hwloc")
#define RU_NO_TOPOLOGY_REMEDY                                                                      \
  (RUNUP_HAVE_HWLOC ? "See whether `lstopo` works there." : "Build with RUNUP_WITH_HWLOC=ON.")

/* Call this as the rank gets its devices. */
void ru_bind_memory(ru_placement *placement, const ru_placement_input *in);

bool ru_wants_card(const ru_placement_input *in);
/* ru_plan_cards for this node's cards as they are now. */
void ru_choose_cards(const ru_topology *topology, const ru_card_request *requests, int count,
                     ru_card_choice *choices);
/* Only its first call acts. If MPI runs by then, it can only say that it has come too late. */
void ru_bind_card(ru_placement *placement, const ru_placement_input *in);

/* ---- survey.c ---- */

/* Collective over the node. Fills `local_ranks`, and the binding's `sharers` and `peers_hidden`. */
void ru_share_local_info(ru_placement *placement, const ru_placement_input *in, bool awaits_plan);
bool ru_rank_has_device(const ru_placement *placement, int local_rank, uint64_t identity);
/* The local rank that loads the topology for all. */
int ru_topology_owner(const ru_placement *placement, const ru_node *node);
/* Loaded at the first call; NULL if it cannot be had. */
const ru_topology *ru_node_topology(ru_placement *placement);
