#include "planner/assignment.h"

#include "planner/core_split.h"
#include "planner/matching.h"

#include <stdlib.h>
#include <string.h>

/* A small device counts as farther away than any large one. */
enum { SMALL_DEVICE_DISTANCE = 8192 };

typedef struct {
  int count;
  uint64_t identities[RU_PLAN_MAX_DEVICES];
  const ru_pci_device *gpus[RU_PLAN_MAX_DEVICES];
  int loads[RU_PLAN_MAX_DEVICES];
} device_list;

/* Returns the node's number for the device, or -1 if the list is full. */
static int number_device(device_list *devices, const ru_topology *topology,
                         const ru_device_candidate *candidate) {
  int d = 0;
  while (d < devices->count && devices->identities[d] != candidate->identity)
    d++;
  if (d == RU_PLAN_MAX_DEVICES || !memchr(candidate->pci, '\0', sizeof candidate->pci))
    return -1;
  devices->count += d == devices->count;
  devices->identities[d] = candidate->identity;
  if (!devices->gpus[d]) /* a rank that is not present gives no PCI id */
    devices->gpus[d] = ru_topology_gpu(topology, candidate->pci);
  return d;
}

static bool list_choices(device_list *devices, const ru_topology *topology,
                         const ru_placement_request *request, ru_match_choice *choices) {
  if (request->candidate_count < 0 || request->candidate_count > RU_MAX_CANDIDATES)
    return false;
  const ru_pci_device *previous = NULL;
  int distance = 0;
  for (int c = 0; c < request->candidate_count; c++) {
    int device = number_device(devices, topology, &request->candidates[c]);
    if (device < 0)
      return false;
    const ru_pci_device *gpu = devices->gpus[device];
    if (!gpu || !previous || !ru_cpus_equal(&gpu->cpus, &previous->cpus))
      distance = ru_topology_distance(topology, &request->cpus, gpu);
    previous = gpu;
    int extra = request->candidates[c].is_small ? SMALL_DEVICE_DISTANCE : 0;
    choices[c] = (ru_match_choice){device, distance + extra};
  }
  return true;
}

static void write_assignments(device_list *devices, const ru_placement_request *requests,
                              const ru_match_rank *ranks, const int *chosen, int count,
                              ru_assignment *assignments, const ru_pci_device **gpus) {
  int busiest = 0;
  int on_small = 0;
  for (int r = 0; r < count; r++) {
    int load = chosen[r] < 0 ? 0 : ++devices->loads[ranks[r].choices[chosen[r]].device];
    busiest = load > busiest ? load : busiest;
    on_small += chosen[r] >= 0 && requests[r].candidates[chosen[r]].is_small;
  }
  for (int r = 0; r < count; r++) {
    assignments[r] = (ru_assignment){.ordinal = -1, .busiest = busiest, .on_small = on_small};
    gpus[r] = NULL;
    if (chosen[r] < 0)
      continue;
    int device = ranks[r].choices[chosen[r]].device;
    assignments[r].ordinal = requests[r].candidates[chosen[r]].ordinal;
    assignments[r].ordinals[assignments[r].device_count++] = assignments[r].ordinal;
    assignments[r].sharers = devices->loads[device];
    gpus[r] = devices->gpus[device];
  }
}

/* Also sets gpus[r] to where rank r's device sits, if that is known. */
static bool choose_devices(const ru_topology *topology, const ru_placement_request *requests,
                           int count, ru_assignment *assignments, const ru_pci_device **gpus) {
  device_list devices = {0};
  ru_match_choice(*choices)[RU_MAX_CANDIDATES] = calloc((size_t)count, sizeof *choices);
  ru_match_rank *ranks = calloc((size_t)count, sizeof *ranks);
  int *chosen = calloc((size_t)count, sizeof *chosen);
  bool planned = choices && ranks && chosen;
  for (int r = 0; planned && r < count; r++) {
    ranks[r] =
        (ru_match_rank){choices[r], requests[r].candidate_count, requests[r].local_rank_offset};
    planned = list_choices(&devices, topology, &requests[r], choices[r]);
  }
  planned = planned && ru_match_ranks(ranks, count, devices.count, chosen);
  if (planned)
    write_assignments(&devices, requests, ranks, chosen, count, assignments, gpus);
  free(choices);
  free(ranks);
  free(chosen);
  return planned;
}

/* Sets the cores of the ranks that want some, and returns their total distance from the ranks'
 * devices. It overwrites `gpus`. */
static long share_cores(const ru_topology *topology, const ru_placement_request *requests,
                        int count, ru_assignment *assignments, const ru_pci_device **gpus) {
  ru_cpus pool = {0};
  int wanting = 0;
  for (int r = 0; r < count; r++)
    if (requests[r].wants_cores) {
      ru_cpus_add_all(&pool, &requests[r].cpus);
      gpus[wanting++] = gpus[r];
    }
  long distance = 0;
  ru_cpus *shares = topology && wanting ? calloc((size_t)wanting, sizeof *shares) : NULL;
  if (shares && ru_split_cpus(topology, &pool, gpus, wanting, shares))
    for (int r = 0, next = 0; r < count; r++)
      if (requests[r].wants_cores) {
        distance += ru_topology_distance(topology, &shares[next], gpus[next]);
        assignments[r].cores = shares[next++];
      }
  free(shares);
  return distance;
}

/* Unpinned ranks take the first devices, which may have too few near cores for them. So this tries
 * the other way round: it spreads the ranks evenly over the cores, and then gives each the nearest
 * device. It keeps that result if it is better. */
static void try_spreading(const ru_topology *topology, const ru_placement_request *requests,
                          int count, ru_assignment *assignments, const ru_pci_device **gpus,
                          long distance_to_beat) {
  ru_placement_request *spread = calloc((size_t)count, sizeof *spread);
  ru_assignment *others = calloc((size_t)count, sizeof *others);
  if (spread && others) {
    for (int r = 0; r < count; r++)
      gpus[r] = NULL;
    share_cores(topology, requests, count, others, gpus);
    for (int r = 0; r < count; r++) {
      spread[r] = requests[r];
      spread[r].cpus = requests[r].wants_cores ? others[r].cores : requests[r].cpus;
    }
    if (choose_devices(topology, spread, count, others, gpus) &&
        share_cores(topology, requests, count, others, gpus) < distance_to_beat)
      memcpy(assignments, others, (size_t)count * sizeof *assignments);
  }
  free(spread);
  free(others);
}

static bool assign(const ru_topology *topology, const ru_placement_request *requests, int count,
                   ru_assignment *assignments) {
  const ru_pci_device **gpus =
      (const ru_pci_device **)calloc((size_t)count, sizeof(const ru_pci_device *));
  bool decided = gpus && choose_devices(topology, requests, count, assignments, gpus);
  long distance = decided ? share_cores(topology, requests, count, assignments, gpus) : 0;
  if (distance > 0)
    try_spreading(topology, requests, count, assignments, gpus, distance);
  free((void *)gpus);
  return decided;
}

static void fix_to_device_0(ru_placement_request *request) {
  for (int c = 0; c < request->candidate_count && c < RU_MAX_CANDIDATES; c++)
    if (request->candidates[c].ordinal == 0)
      request->candidates[0] = request->candidates[c];
  request->candidates[0].is_small = false;
  request->candidate_count = 1;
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
      fix_to_device_0(&fixed[r]);
  }
  bool assigned = fixed && assign(topology, fixed, count, assignments);
  for (int r = 0; assigned && r < count; r++)
    assignments[r].stays_on_0 = requests[r].may_have_chosen_0;
  free(fixed);
  return assigned;
}
