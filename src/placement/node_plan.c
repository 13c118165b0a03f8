/* Getting a node's ranks to one plan: at their meeting before MPI, or through MPI after it. */
#include "placement/steps.h"

#include "placement/meeting.h"
#include "topology/reader.h"

#include <string.h>

static void fill_request(ru_placement_request *request, const ru_placement *placement,
                         const ru_placement_input *in, ru_choice alone) {
  memset(request, 0, sizeof *request);
  request->cpus = placement->cores_decided ? placement->original_cpus : placement->affinity.given;
  request->wants_cores = ru_wants_cores(in) && !placement->affinity.openmp_has_places;
  ru_add_candidates(request, alone, &in->devices->usable, in->devices->at);
  request->chosen_by_program = alone.method == RU_BY_PROGRAM;
  request->may_have_chosen_0 = !ru_backend->has_contexts && !in->runup_started_mpi &&
                               alone.is_free && request->candidates[0].ordinal == 0;
}

static bool decide(void *placement, const void *bytes, int count, void *assignments) {
  const ru_placement_request *requests = bytes;
  bool needs_topology = false;
  for (int r = 0; r < count; r++)
    needs_topology = needs_topology || requests[r].wants_cores ||
                     (requests[r].candidate_count > 1 && ru_topology_can_matter(&requests[r].cpus));
  return ru_assign(needs_topology ? ru_node_topology(placement) : NULL, requests, count,
                   assignments);
}

static ru_choice apply(ru_placement *placement, const ru_placement_input *in, ru_choice alone,
                       const ru_assignment *assignment, ru_planning planning) {
  if (alone.method != RU_UNBOUND)
    placement->binding.planning = planning;
  placement->binding.sharers = assignment->sharers;
  placement->busiest = assignment->busiest;
  if (ru_wants_cores(in))
    ru_take_cores(placement, &assignment->cores, in->findings);
  return ru_follow_assignment(alone, assignment);
}

/* Ranks can arrive seconds apart, since a node's GPU runtimes may start one after another. */
static double meeting_seconds(double timeout) {
  const double usual = 10;
  if (timeout < usual)
    return timeout;
  return timeout / 6 > usual ? timeout / 6 : usual;
}

static bool meet(ru_placement *placement, const ru_placement_input *in,
                 const ru_placement_request *request, ru_assignment *assignment) {
  const ru_launch *launch = in->launch;
  if (launch->local_rank == 0 && launch->local_size == 1)
    return decide(placement, request, 1, assignment);
  char host[RU_HOST_NAME_SIZE];
  ru_host_name(host);
  ru_meeting meeting = {.key = ru_meeting_key(ru_environ(), launch, host),
                        .rank = launch->local_rank,
                        .size = launch->local_size,
                        .seconds = meeting_seconds(in->settings->options.timeout),
                        .request_size = sizeof *request,
                        .answer_size = sizeof *assignment,
                        .decide = decide,
                        .context = placement};
  if (!meeting.key)
    return false;
  ru_meeting_outcome outcome = ru_meet(&meeting, request, assignment);
  /* A conflict raises nothing here, since the audit can say more about it. */
  if (outcome == RU_MEETING_INCOMPLETE)
    ru_raise(in->findings, RU_MEETING_FAILED, RUNUP_SEVERITY_NOTE,
             "Every rank of a node must call runup_init before MPI_Init, under one host name and "
             "network namespace. Raise RUNUP_TIMEOUT if ranks start far apart; name the launcher's "
             "variable in RUNUP_LOCAL_RANK_VAR to do without the meeting.",
             "The node's %d ranks did not all meet within %g s, so each chose by its local rank.",
             meeting.size, meeting.seconds);
  else if (outcome == RU_MEETING_UNAVAILABLE)
    ru_raise(in->findings, RU_MEETING_FAILED, RUNUP_SEVERITY_NOTE,
             "Allow Unix sockets, and one open file for each rank of the node.",
             "The node's ranks could not meet, so each chose by its local rank.");
  return outcome == RU_MEETING_HELD;
}

ru_choice ru_plan_at_meeting(ru_placement *placement, const ru_placement_input *in,
                             ru_choice alone) {
  ru_placement_request request;
  ru_assignment assignment;
  fill_request(&request, placement, in, alone);
  if (!meet(placement, in, &request, &assignment))
    return alone;
  return apply(placement, in, alone, &assignment, RU_PLANNED_AT_MEETING);
}

ru_choice ru_plan_through_mpi(ru_placement *placement, const ru_placement_input *in,
                              ru_choice alone) {
  ru_comm node = in->node->comm;
  int owner = ru_topology_owner(placement, in->node);
  ru_assignment *assignments = placement->assignments;
  ru_placement_request request;
  fill_request(&request, placement, in, alone);
  ru_comm_allgather(node, &request, placement->requests, sizeof request);
  if (node.rank == owner && !decide(placement, placement->requests, node.size, assignments))
    for (int i = 0; i < node.size; i++)
      assignments[i].ordinal = -1;
  ru_comm_broadcast(node, owner, assignments, (size_t)node.size * sizeof *assignments);
  if (ru_comm_failure(node))
    return alone;
  if (!ru_node_has_other_ranks(in))
    return apply(placement, in, alone, &assignments[node.rank], RU_PLANNED_BY_MPI);
  if (ru_awaits_cores(placement, in))
    ru_warn_of_kept_cpus(in->findings,
                         "the node has ranks outside the communicator, which want cores too",
                         "Call runup_init before MPI_Init, or bind with the launcher.");
  return alone;
}
