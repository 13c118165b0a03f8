/* A minimum-cost assignment by successive shortest paths. Ranks are placed one at a time; a new
 * rank may push a chain of placed ranks to other devices, and the cheapest chain keeps the map
 * optimal. A price on each device keeps the steps non-negative, so Dijkstra's search finds it. */
#include "planner/matching.h"

#include <stdint.h>
#include <stdlib.h>

/* Aims 2 to 4 of matching.h are weighted and added into one cost. A chain visits each device at
 * most once, so the weights are large enough that a later aim can never outweigh an earlier one. */
typedef int64_t cost;
#define LOAD_WEIGHT ((cost)2 * RU_PLAN_MAX_DEVICES * RU_PLAN_MAX_DEVICES * RU_PLAN_MAX_DEVICES)
#define DISTANCE_WEIGHT (2 * LOAD_WEIGHT * RU_PLAN_MAX_RANKS)
#define UNREACHED INT64_MAX

typedef struct {
  cost price;
  int load;
  int first_placed; /* or -1 */
  /* The search for the rank being placed: the cheapest chain so far ends with `via_rank` moving
   * here by its choice `via_choice`. */
  cost chain;
  int via_rank, via_choice;
  bool settled;
} device_state;

typedef struct {
  const ru_match_rank *ranks;
  int rank_count, device_count;
  int capacity;
  bool loads_only;
  device_state *devices;
  int *chosen;
  int *device_of;   /* by rank, or -1 */
  int *next_placed; /* by rank: the next on its device, or -1 */
} matching;

static cost choice_cost(const ru_match_rank *rank, int choice, int modulo) {
  int64_t departure = choice - modulo;
  return (rank->choices[choice].distance * DISTANCE_WEIGHT) + (departure * departure);
}

/* Extends a chain of cost `so_far`, which has displaced `rank`, by each move open to that rank. The
 * prices see to it that no move improves on a settled device's chain. */
static void try_moves(matching *state, int rank, cost so_far) {
  const ru_match_rank self = state->ranks[rank];
  device_state *devices = state->devices;
  const cost counted = state->loads_only ? 0 : 1;
  int modulo = (rank + self.local_rank_offset) % self.choice_count;
  if (state->chosen[rank] >= 0)
    so_far -= counted * choice_cost(&self, state->chosen[rank], modulo);
  for (int choice = 0; choice < self.choice_count; choice++) {
    device_state *target = &devices[self.choices[choice].device];
    cost chain = so_far + (counted * choice_cost(&self, choice, modulo));
    if (chain < target->chain) {
      target->chain = chain;
      target->via_rank = rank;
      target->via_choice = choice;
    }
  }
}

/* The unsettled device whose chain less its price is least, if that is below `limit`; else -1. */
static int cheapest_unsettled(const matching *state, cost limit) {
  int best = -1;
  for (int d = 0; d < state->device_count; d++) {
    const device_state *device = &state->devices[d];
    if (!device->settled && device->chain != UNREACHED && device->chain - device->price < limit) {
      limit = device->chain - device->price;
      best = d;
    }
  }
  return best;
}

static void begin_search(matching *state, int rank) {
  for (int d = 0; d < state->device_count; d++) {
    state->devices[d].chain = UNREACHED;
    state->devices[d].settled = false;
    state->devices[d].first_placed = -1;
  }
  for (int placed = rank - 1; placed >= 0; placed--)
    if (state->device_of[placed] >= 0) {
      state->next_placed[placed] = state->devices[state->device_of[placed]].first_placed;
      state->devices[state->device_of[placed]].first_placed = placed;
    }
  try_moves(state, rank, 0);
}

/* Returns the device whose load the cheapest chain for `rank` raises, or -1, and that cost. */
static int find_chain(matching *state, int rank, cost *total) {
  begin_search(state, rank);
  int end = -1;
  *total = UNREACHED;
  for (int d = cheapest_unsettled(state, *total); d >= 0; d = cheapest_unsettled(state, *total)) {
    device_state *device = &state->devices[d];
    device->settled = true;
    cost here = device->chain;
    cost stopping = here + (device->load * LOAD_WEIGHT);
    if (device->load < state->capacity && stopping < *total) {
      end = d;
      *total = stopping;
    }
    for (int placed = device->first_placed; placed >= 0; placed = state->next_placed[placed])
      try_moves(state, placed, here);
  }
  return end;
}

static bool place(matching *state, int rank) {
  cost total = 0;
  int end = find_chain(state, rank, &total);
  if (end < 0)
    return false;
  for (int d = 0; d < state->device_count; d++)
    if (state->devices[d].settled)
      state->devices[d].price = state->devices[d].chain - total;
  state->devices[end].load++;
  for (int d = end; d >= 0;) {
    const device_state *step = &state->devices[d];
    int vacated = state->device_of[step->via_rank];
    state->device_of[step->via_rank] = d;
    state->chosen[step->via_rank] = step->via_choice;
    d = vacated;
  }
  return true;
}

/* False if the ranks do not fit with at most `capacity` on a device. */
static bool place_all(matching *state, int capacity, bool loads_only) {
  state->capacity = capacity;
  state->loads_only = loads_only;
  for (int d = 0; d < state->device_count; d++)
    state->devices[d] = (device_state){0};
  for (int rank = 0; rank < state->rank_count; rank++) {
    state->chosen[rank] = state->device_of[rank] = -1;
    if (state->ranks[rank].choice_count > 0 && !place(state, rank))
      return false;
  }
  return true;
}

static int even_share(const matching *state) {
  int wanting = 0;
  for (int rank = 0; rank < state->rank_count; rank++)
    wanting += state->ranks[rank].choice_count > 0;
  return wanting ? ((wanting - 1) / state->device_count) + 1 : 0;
}

/* The most even map, whatever its distances, also has the lightest busiest device. */
static int least_capacity(matching *state) {
  place_all(state, state->rank_count, true);
  int busiest = 0;
  for (int d = 0; d < state->device_count; d++)
    if (state->devices[d].load > busiest)
      busiest = state->devices[d].load;
  return busiest;
}

bool ru_match_ranks(const ru_match_rank *ranks, int rank_count, int device_count, int *chosen) {
  if (rank_count > RU_PLAN_MAX_RANKS || device_count > RU_PLAN_MAX_DEVICES)
    return false;
  matching state = {.ranks = ranks, .rank_count = rank_count, .device_count = device_count};
  state.chosen = chosen;
  state.devices = calloc((size_t)device_count + 1, sizeof *state.devices);
  state.device_of = calloc((size_t)rank_count + 1, sizeof *state.device_of);
  state.next_placed = calloc((size_t)rank_count + 1, sizeof *state.next_placed);
  bool planned = state.devices && state.device_of && state.next_placed &&
                 (place_all(&state, even_share(&state), false) ||
                  place_all(&state, least_capacity(&state), false));
  free(state.devices);
  free(state.device_of);
  free(state.next_placed);
  return planned;
}
