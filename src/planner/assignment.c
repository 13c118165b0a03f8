#include "planner/assignment.h"

#include "planner/core_split.h"
#include "planner/device_groups.h"
#include "planner/device_sets.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A small device counts as farther away than any large one. */
enum { SMALL_DEVICE_DISTANCE = 8192 };

typedef struct {
  const ru_topology *topology;
  const ru_placement_request *requests;
  int count;
  /* The CPUs of the ranks that want cores, and the number of those ranks; none without a topology.
   */
  ru_cpus pool;
  int movers;

  ru_node_devices devices;
  uint64_t identities[RU_PLAN_MAX_DEVICES];
  int pool_distances[RU_PLAN_MAX_DEVICES];
  int loads[RU_PLAN_MAX_DEVICES];
  ru_match_groups groups;

  /* For each rank. */
  ru_rank_choices *choices;
  ru_match_rank *ranks;
  ru_cpus *next_to_devices; /* the CPUs next to any of those that it gets */

  int slot_count;
  int chosen[RU_PLAN_MAX_RANKS];
} planning;

/* Returns the node's number for the device, or -1 if the list is full. */
static int number_device(planning *plan, const ru_device_candidate *candidate) {
  ru_node_devices *devices = &plan->devices;
  int d = 0;
  while (d < devices->count && plan->identities[d] != candidate->identity)
    d++;
  if (d == RU_PLAN_MAX_DEVICES || !memchr(candidate->pci, '\0', sizeof candidate->pci))
    return -1;
  devices->count += d == devices->count;
  plan->identities[d] = candidate->identity;
  if (!devices->gpus[d]) { /* a rank that is not present gives no PCI id */
    devices->gpus[d] = ru_topology_gpu(plan->topology, candidate->pci);
    if (devices->gpus[d])
      plan->pool_distances[d] =
          ru_topology_least_distance(plan->topology, &plan->pool, &devices->gpus[d]->cpus);
  }
  return d;
}

/* A rank that wants cores can go anywhere in the pool. Where it is now only breaks ties. */
static bool list_choices(planning *plan, int r) {
  const ru_placement_request *request = &plan->requests[r];
  ru_rank_choices *choices = &plan->choices[r];
  if (request->candidate_count < 0 || request->candidate_count > RU_MAX_CANDIDATES)
    return false;
  bool is_anywhere = request->wants_cores && ru_cpus_within(&plan->pool, &request->cpus);
  const ru_pci_device *previous = NULL;
  int distance = 0;
  for (int c = 0; c < request->candidate_count; c++) {
    int device = number_device(plan, &request->candidates[c]);
    if (device < 0)
      return false;
    const ru_pci_device *gpu = plan->devices.gpus[device];
    if (!is_anywhere && (!gpu || !previous || !ru_cpus_equal(&gpu->cpus, &previous->cpus)))
      distance = ru_topology_distance(plan->topology, &request->cpus, gpu);
    previous = gpu;
    int extra = request->candidates[c].is_small ? SMALL_DEVICE_DISTANCE : 0;
    int counted = request->wants_cores ? plan->pool_distances[device] : distance;
    choices->at[c] = (ru_match_choice){device, counted + extra};
    choices->reluctance[c] = request->wants_cores ? distance : 0;
  }
  return true;
}

/* A list such as "0,0" names one device twice. */
static int distinct_choices(const ru_match_rank *rank) {
  bool seen[RU_PLAN_MAX_DEVICES] = {false};
  int count = 0;
  for (int c = 0; c < rank->choice_count; c++) {
    count += !seen[rank->choices[c].device];
    seen[rank->choices[c].device] = true;
  }
  return count;
}

static bool list_ranks(planning *plan) {
  for (int r = 0; r < plan->count; r++) {
    const ru_placement_request *request = &plan->requests[r];
    if (!list_choices(plan, r))
      return false;
    ru_match_rank *rank = &plan->ranks[r];
    *rank = (ru_match_rank){plan->choices[r].at, request->candidate_count,
                            request->local_rank_offset, .reluctance = plan->choices[r].reluctance};
    int possible = MIN(request->device_count, distinct_choices(rank));
    rank->device_count = MAX(possible, 1);
    plan->slot_count += rank->device_count;
  }
  return plan->slot_count <= RU_PLAN_MAX_RANKS;
}

static bool match(planning *plan) {
  int devices = plan->devices.count;
  /* Groups would spread each rank's own devices over the node, so sets take their place. */
  if (plan->slot_count > plan->count)
    return ru_propose_device_sets(&plan->devices, plan->ranks, plan->count, plan->movers > 0,
                                  plan->choices) &&
           ru_match(plan->ranks, plan->count, NULL, devices, plan->chosen);
  if (plan->movers == 0)
    return ru_match(plan->ranks, plan->count, NULL, devices, plan->chosen);
  ru_group_devices(plan->topology, plan->devices.gpus, devices, &plan->pool, plan->movers,
                   &plan->groups);
  return ru_match(plan->ranks, plan->count, &plan->groups, devices, plan->chosen);
}

static bool comes_before(const planning *plan, int r, int a, int b) {
  const ru_rank_choices *own = &plan->choices[r];
  if (!plan->requests[r].may_reorder && plan->ranks[r].choice_count == plan->ranks[r].device_count)
    return a < b;
  if (own->at[a].distance != own->at[b].distance)
    return own->at[a].distance < own->at[b].distance;
  return own->reluctance[a] != own->reluctance[b] ? own->reluctance[a] < own->reluctance[b] : a < b;
}

/* New cores, if the rank has any, count towards which device is nearest. */
static void list_devices(planning *plan, int r, int *chosen, ru_assignment *assignment) {
  int count = assignment->device_count;
  for (int i = 0; i < count; i++) {
    ru_match_choice *choice = &plan->choices[r].at[chosen[i]];
    const ru_pci_device *gpu = plan->devices.gpus[choice->device];
    choice->distance += ru_topology_distance(plan->topology, &assignment->cores, gpu);
    assignment->sharers = MAX(assignment->sharers, plan->loads[choice->device]);
  }
  for (int i = 0; i < count; i++) {
    for (int later = i + 1; later < count; later++)
      if (comes_before(plan, r, chosen[later], chosen[i])) {
        int first = chosen[later];
        chosen[later] = chosen[i];
        chosen[i] = first;
      }
    assignment->ordinals[i] = plan->requests[r].candidates[chosen[i]].ordinal;
  }
  assignment->ordinal = count > 0 ? assignment->ordinals[0] : -1;
}

/* Fills in the loads and `next_to_devices` too. */
static void count_devices(planning *plan, ru_assignment *assignments) {
  int busiest = 0;
  int on_small = 0;
  for (int r = 0, s = 0; r < plan->count; s += plan->ranks[r++].device_count) {
    int count = plan->ranks[r].choice_count > 0 ? plan->ranks[r].device_count : 0;
    assignments[r] = (ru_assignment){.device_count = count, .lacks_topology = !plan->topology};
    bool has_small = false;
    for (const int *choice = &plan->chosen[s]; choice < &plan->chosen[s + count]; choice++) {
      int device = plan->choices[r].at[*choice].device;
      plan->loads[device]++;
      busiest = MAX(busiest, plan->loads[device]);
      has_small = has_small || plan->requests[r].candidates[*choice].is_small;
      if (plan->devices.gpus[device])
        ru_cpus_add_all(&plan->next_to_devices[r], &plan->devices.gpus[device]->cpus);
    }
    on_small += has_small;
  }
  for (int r = 0; r < plan->count; r++) {
    assignments[r].busiest = busiest;
    assignments[r].on_small = on_small;
  }
}

static void share_cores(const planning *plan, ru_assignment *assignments) {
  ru_cpus *targets = calloc((size_t)plan->movers, sizeof *targets);
  ru_cpus *shares = calloc((size_t)plan->movers, sizeof *shares);
  for (int r = 0, next = 0; targets && r < plan->count; r++)
    if (plan->requests[r].wants_cores)
      targets[next++] = plan->next_to_devices[r];
  if (targets && shares &&
      ru_split_cpus(plan->topology, &plan->pool, targets, plan->movers, shares))
    for (int r = 0, next = 0; r < plan->count; r++)
      if (plan->requests[r].wants_cores)
        assignments[r].cores = shares[next++];
  free(targets);
  free(shares);
}

static bool decide(planning *plan, ru_assignment *assignments) {
  for (int r = 0; plan->topology && r < plan->count; r++)
    if (plan->requests[r].wants_cores) {
      ru_cpus known = ru_cpus_common(&plan->requests[r].cpus, &plan->topology->cpus);
      ru_cpus_add_all(&plan->pool, &known);
      plan->movers++;
    }
  if (!list_ranks(plan) || !match(plan))
    return false;
  count_devices(plan, assignments);
  if (plan->movers > 0)
    share_cores(plan, assignments);
  for (int r = 0, s = 0; r < plan->count; s += plan->ranks[r++].device_count)
    list_devices(plan, r, &plan->chosen[s], &assignments[r]);
  return true;
}

static bool assign(const ru_topology *topology, const ru_placement_request *requests, int count,
                   ru_assignment *assignments) {
  planning *plan = calloc(1, sizeof *plan);
  if (!plan)
    return false;
  plan->topology = plan->devices.topology = topology;
  plan->requests = requests;
  plan->count = count;
  plan->choices = calloc((size_t)count, sizeof *plan->choices);
  plan->ranks = calloc((size_t)count, sizeof *plan->ranks);
  plan->next_to_devices = calloc((size_t)count, sizeof *plan->next_to_devices);
  bool decided = plan->choices && plan->ranks && plan->next_to_devices && decide(plan, assignments);
  free(plan->choices);
  free(plan->ranks);
  free(plan->next_to_devices);
  free(plan);
  return decided;
}

/* A rank that wants several keeps those that follow device 0 too. */
static void fix_to_device_0(const ru_placement_request *request, ru_placement_request *fixed) {
  int count = MAX(1, MIN(request->candidate_count, RU_MAX_CANDIDATES));
  int first = 0;
  for (int c = 0; c < count; c++)
    first = request->candidates[c].ordinal == 0 ? c : first;
  fixed->may_reorder = false;
  fixed->candidate_count = MAX(1, MIN(request->device_count, count));
  for (int c = 0; c < fixed->candidate_count; c++) {
    fixed->candidates[c] = request->candidates[(first + c) % count];
    fixed->candidates[c].is_small = false;
  }
}

bool ru_assign(const ru_topology *topology, const ru_placement_request *requests, int count,
               ru_assignment *assignments) {
  bool program_chose = false;
  for (int r = 0; r < count; r++)
    program_chose = program_chose || requests[r].chosen_by_program;
  if (!program_chose)
    return assign(topology, requests, count, assignments);
  ru_placement_request *fixed = calloc((size_t)count, sizeof *fixed);
  for (int r = 0; fixed && r < count; r++) {
    fixed[r] = requests[r];
    if (requests[r].may_have_chosen_0)
      fix_to_device_0(&requests[r], &fixed[r]);
  }
  bool assigned = fixed && assign(topology, fixed, count, assignments);
  for (int r = 0; assigned && r < count; r++)
    assignments[r].stays_on_0 = requests[r].may_have_chosen_0;
  free(fixed);
  return assigned;
}
