/* What the files of this folder share. */
#pragma once

#include "placement/placement.h"
#include "planner/assignment.h"

/* The rank's device, or NULL. */
static inline const ru_device *ru_bound_device(const ru_placement *placement,
                                               const ru_placement_input *in) {
  return placement->binding.ordinal >= 0 ? &in->devices->at[placement->binding.ordinal] : NULL;
}

/* ---- early_plan.c and node_plan.c. `choice` comes in as what the rank would choose by itself,
 * and changes only if there is a plan. The second function is collective over the node, after
 * ru_share_local_info. ---- */

void ru_plan_at_meeting(ru_placement *placement, const ru_placement_input *in, ru_choice *choice,
                        bool starts_mpi);
void ru_plan_through_mpi(ru_placement *placement, const ru_placement_input *in, ru_choice *choice);

void ru_fill_request(ru_placement_request *request, const ru_placement *placement,
                     const ru_placement_input *in, const ru_choice *alone);
/* Whether it has a choice of several devices, which are to be near each other. */
static inline bool ru_wants_neighbours(const ru_placement_request *request) {
  return request->device_count > 1 && request->candidate_count > request->device_count;
}
/* NULL where it could not change the plan. */
const ru_topology *ru_topology_for(ru_lazy_topology *topology, const ru_placement_request *requests,
                                   int count);
void ru_apply_assignment(ru_placement *placement, const ru_placement_input *in, ru_choice *choice,
                         const ru_assignment *assignment, ru_planning planning);

/* ---- meeting_answer.c ---- */

typedef struct ru_meeting_answer {
  ru_assignment assignment;
  ru_card_choice card; /* not planned unless the leader wants a card too */
  int exclusive_count; /* as in ru_plan_facts */
} ru_meeting_answer;

bool ru_answer_requests(ru_placement *placement, const ru_placement_input *in,
                        const ru_placement_request *requests, int count,
                        ru_meeting_answer *answers);
void ru_follow_answer(ru_placement *placement, const ru_placement_input *in, ru_choice *choice,
                      const ru_meeting_answer *answer);

/* ---- survey.c ---- */

/* Collective over the node. Fills the survey's `ranks`, and the binding's `sharers` and
 * `peers_hidden`. */
void ru_share_local_info(ru_placement *placement, const ru_placement_input *in, bool awaits_plan);
bool ru_rank_has_device(const ru_node_survey *survey, int local_rank, uint64_t identity);
/* The local rank that loads the topology for all. */
int ru_topology_owner(const ru_node_survey *survey, const ru_node *node);
