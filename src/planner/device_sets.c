#include "planner/device_sets.h"

#include <stdlib.h>
#include <sys/param.h>

/* What makes a device, or a set of them, worse than another. The first that differs decides. */
enum { FULL, DISTANCE, UNEVEN, SEPARATION, LOAD, CROWDING, RELUCTANCE, FAULT_COUNT };
typedef struct {
  long of[FAULT_COUNT];
} faults;

typedef struct {
  int choices[RU_MAX_RANK_DEVICES];
  faults total;
  int extras_left;
} device_set;

typedef struct {
  int device_count;
  int least_load, most_load; /* of the devices in an even map */
  int extras_left;           /* how many more devices may go above the least load */
  bool spreads;
  int loads[RU_PLAN_MAX_DEVICES];
  int separations[RU_PLAN_MAX_DEVICES][RU_PLAN_MAX_DEVICES];
} proposals;

static bool is_better(const faults *a, const faults *b) {
  for (int f = 0; f < FAULT_COUNT; f++)
    if (a->of[f] != b->of[f])
      return a->of[f] < b->of[f];
  return false;
}

/* Compared with that of another device, this is larger if more ranks are on devices close by. */
static long crowding(const proposals *state, int device) {
  long total = 0;
  for (int d = 0; state->spreads && d < state->device_count; d++)
    total -= (long)state->loads[d] * state->separations[device][d];
  return total;
}

static faults faults_of(const proposals *state, const ru_rank_choices *own, const device_set *set,
                        int choice) {
  int device = own->at[choice].device;
  int load = state->loads[device];
  return (faults){{[FULL] = load >= state->most_load,
                   [DISTANCE] = own->at[choice].distance,
                   [UNEVEN] = load >= state->least_load && set->extras_left <= 0,
                   [SEPARATION] = state->separations[own->at[set->choices[0]].device][device],
                   [LOAD] = load,
                   [RELUCTANCE] = own->reluctance[choice]}};
}

static void add_member(const proposals *state, const ru_rank_choices *own, device_set *set,
                       int member, int choice) {
  set->choices[member] = choice;
  faults its = faults_of(state, own, set, choice);
  for (int f = 0; f < FAULT_COUNT; f++)
    set->total.of[f] += its.of[f];
  set->extras_left -= its.of[LOAD] >= state->least_load;
}

/* The choice `seed` and the best others to go with it. Among equals, those that follow it. */
static device_set grow_set(const proposals *state, const ru_rank_choices *own, int choice_count,
                           int size, int seed) {
  device_set set = {.extras_left = state->extras_left};
  set.total.of[CROWDING] = crowding(state, own->at[seed].device);
  add_member(state, own, &set, 0, seed);
  bool taken[RU_MAX_CANDIDATES] = {false};
  for (int member = 1; member < size; member++) {
    int best = seed;
    faults least = {0};
    for (int step = 1; step < choice_count; step++) {
      int choice = (seed + step) % choice_count;
      faults its = faults_of(state, own, &set, choice);
      if (!taken[choice] && (best == seed || is_better(&its, &least))) {
        best = choice;
        least = its;
      }
    }
    taken[best] = true;
    add_member(state, own, &set, member, best);
  }
  return set;
}

/* Among equals it takes the block of `size` devices that goes with the local rank. */
static void propose(proposals *state, int local_rank, int choice_count, int size,
                    ru_rank_choices *own) {
  int first = local_rank % choice_count * size % choice_count;
  device_set best = grow_set(state, own, choice_count, size, first);
  for (int step = 1; step < choice_count; step++) {
    device_set other = grow_set(state, own, choice_count, size, (first + step) % choice_count);
    if (is_better(&other.total, &best.total))
      best = other;
  }
  state->extras_left = best.extras_left;
  const int *from_seed = state->separations[own->at[best.choices[0]].device];
  for (int choice = 0; choice < choice_count; choice++)
    own->reluctance[choice] = RU_MAX_RANK_DEVICES + from_seed[own->at[choice].device];
  for (int member = 0; member < size; member++) {
    own->reluctance[best.choices[member]] = member;
    state->loads[own->at[best.choices[member]].device]++;
  }
}

bool ru_propose_device_sets(const ru_node_devices *devices, const ru_match_rank *ranks,
                            int rank_count, bool spreads, ru_rank_choices *choices) {
  proposals *state = calloc(1, sizeof *state);
  if (!state)
    return false;
  state->device_count = devices->count;
  state->spreads = spreads;
  for (int a = 0; a < devices->count; a++)
    for (int b = 0; b < devices->count; b++)
      state->separations[a][b] =
          ru_topology_separation(devices->topology, devices->gpus[a], devices->gpus[b]);
  int wanted = 0;
  for (int r = 0; r < rank_count; r++) {
    wanted += ranks[r].choice_count > 0 ? ranks[r].device_count : 0;
    /* The proposals go round the ranks that have no choice. */
    for (int c = 0; ranks[r].choice_count == ranks[r].device_count && c < ranks[r].choice_count;
         c++)
      state->loads[choices[r].at[c].device]++;
  }
  state->least_load = wanted ? wanted / devices->count : 0;
  state->extras_left = wanted - (state->least_load * devices->count);
  state->most_load = state->least_load + (state->extras_left > 0);
  for (int d = 0; d < devices->count; d++)
    state->extras_left -= MAX(0, state->loads[d] - state->least_load);
  for (int r = 0; r < rank_count; r++)
    if (ranks[r].choice_count > ranks[r].device_count)
      propose(state, r + ranks[r].local_rank_offset, ranks[r].choice_count, ranks[r].device_count,
              &choices[r]);
  free(state);
  return true;
}
