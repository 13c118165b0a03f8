/* Getting a node's ranks to one plan: what both ways share, and the way through MPI. */
#include "placement/steps.h"

#include "topology/reader.h"

#include <string.h>
#include <unistd.h>

void ru_fill_request(ru_placement_request *request, const ru_placement *placement,
                     const ru_placement_input *in, const ru_choice *alone) {
  memset(request, 0, sizeof *request);
  request->cpus = ru_has_planned_cores(&placement->cpus) ? placement->cpus.before_plan
                                                         : placement->cpus.affinity.given;
  request->wants_cores = ru_wants_cores(in) && !placement->cpus.affinity.openmp_has_places;
  ru_add_candidates(request, alone, ru_devices_wanted(in), &in->devices->usable, in->devices->at);
  /* A hooked program may go on to choose by its local rank, and would find an exclusive device held
   * by a nearer rank. Without PCI ids the plan knows no distances, and keeps that order. */
  for (int i = 0; in->is_hooked && !request->wants_cores && i < request->candidate_count; i++)
    if (in->devices->at[request->candidates[i].ordinal].mode == RU_MODE_EXCLUSIVE)
      request->candidates[i].pci[0] = '\0';
  request->chosen_by_program = alone->method == RU_BY_PROGRAM;
  /* A small device 0 may have gone to the end of the list. */
  request->may_have_chosen_0 = !ru_backend->has_contexts && !in->runup_started_mpi &&
                               alone->is_free &&
                               (request->candidates[0].ordinal == 0 || in->devices->at[0].is_small);
}

const ru_topology *ru_topology_for(ru_lazy_topology *topology, const ru_placement_request *requests,
                                   int count) {
  for (int r = 0; r < count; r++)
    if (requests[r].wants_cores || ru_wants_neighbours(&requests[r]) ||
        (requests[r].candidate_count > 1 && ru_topology_can_matter(&requests[r].cpus)))
      return ru_node_topology(topology);
  return NULL;
}

void ru_apply_assignment(ru_placement *placement, const ru_placement_input *in, ru_choice *choice,
                         const ru_assignment *assignment, ru_planning planning) {
  if (choice->method != RU_UNBOUND)
    placement->binding.planning = planning;
  placement->binding.sharers = assignment->sharers;
  placement->plan.busiest = assignment->busiest;
  placement->plan.on_small = assignment->on_small;
  if (ru_wants_cores(in) && !ru_node_has_other_ranks(in))
    ru_take_cores(&placement->cpus, assignment, in);
  else if (ru_awaits_cores(&placement->cpus, in))
    ru_warn_of_kept_cpus(in->findings,
                         "the node has ranks outside the communicator, which want cores too",
                         "Call runup_init before MPI_Init, or bind with the launcher.");
  if (assignment->stays_on_0)
    *choice = (ru_choice){
        RU_BY_PROGRAM, .devices = ru_devices_from(0, &in->devices->usable, ru_devices_wanted(in))};
  else
    ru_follow_assignment(choice, assignment);
}

/* Returns the lock on the reservations, or -1. */
static int decide(ru_placement *placement, const ru_placement_input *in) {
  const ru_placement_request *requests = placement->survey.requests;
  ru_assignment *assignments = placement->survey.assignments;
  int count = in->node->comm.size;
  const ru_topology *topology = ru_topology_for(&placement->topology, requests, count);
  bool has_others = ru_node_may_have_other_ranks(in);
  int lock = has_others ? ru_lock_reservations(in->launch) : -1;
  bool assigned =
      has_others ? ru_assign_around_reservations(in->launch, topology, requests, count, assignments)
                 : ru_assign(topology, requests, count, assignments);
  for (int i = 0; !assigned && i < count; i++)
    assignments[i] = (ru_assignment){.ordinal = -1};
  return lock;
}

/* A reservation is the rank's own, so that it ends when that rank does. */
static void reserve_device(ru_placement *placement, const ru_placement_input *in) {
  const ru_assignment *own = &placement->survey.assignments[in->node->comm.rank];
  placement->plan.sharers_in_all_groups = own->sharers;
  for (int i = 0; i < own->device_count && !ru_comm_failure(in->node->comm); i++)
    ru_hold_notice(&placement->notices,
                   ru_reserve_device(in->launch, in->devices->at[own->ordinals[i]].identity));
}

void ru_plan_through_mpi(ru_placement *placement, const ru_placement_input *in, ru_choice *choice) {
  ru_comm node = in->node->comm;
  int owner = ru_topology_owner(&placement->survey, in->node);
  ru_assignment *assignments = placement->survey.assignments;
  ru_placement_request request;
  ru_fill_request(&request, placement, in, choice);
  if (ru_node_has_other_ranks(in)) {
    request.wants_cores = false;
    request.local_rank_offset = in->launch->local_rank - node.rank;
  }
  ru_comm_allgather(node, &request, placement->survey.requests, sizeof request);
  int lock = node.rank == owner ? decide(placement, in) : -1;
  ru_comm_broadcast(node, owner, assignments, (size_t)node.size * sizeof *assignments);
  if (ru_node_may_have_other_ranks(in))
    reserve_device(placement, in);
  ru_all(node, true); /* the next plan must find every rank's reservation */
  if (lock >= 0)
    close(lock);
  if (!ru_comm_failure(node))
    ru_apply_assignment(placement, in, choice, &assignments[node.rank], RU_PLANNED_BY_MPI);
}
