/* A minimum-cost assignment by successive shortest paths. Ranks are seated one at a time; a new
 * rank may push a chain of seated ranks to other devices, and the cheapest chain keeps the map
 * optimal. A price on each device keeps the steps non-negative, so Dijkstra's search finds it. */
#include "placement/planner.h"

#include <stdint.h>
#include <stdlib.h>

/* The three aims after balance, in one number. A chain visits a device once, so within the limits
 * of planner.h no aim can add up along it to one unit of the aim before. */
typedef int64_t cost;
#define LOAD_WEIGHT ((cost)2 * RU_PLAN_MAX_DEVICES * RU_PLAN_MAX_DEVICES * RU_PLAN_MAX_DEVICES)
#define DISTANCE_WEIGHT (2 * LOAD_WEIGHT * RU_PLAN_MAX_RANKS)
#define UNREACHED INT64_MAX

typedef struct {
  cost price;
  int load;
  int first_seated; /* or -1 */
  /* The search for the rank being seated: the cheapest chain so far ends with `via_rank` moving
   * here by its choice `via_choice`. */
  cost chain;
  int via_rank, via_choice;
  bool settled;
} device_state;

typedef struct {
  const ru_plan_rank *ranks;
  int rank_count, device_count;
  int capacity;
  bool loads_only;
  device_state *devices;
  int *chosen;
  int *device_of;   /* by rank, or -1 */
  int *next_seated; /* by rank: the next on its device, or -1 */
} planning;

static cost choice_cost(const ru_plan_rank *rank, int choice, int modulo) {
  int64_t departure = choice - modulo;
  return (rank->choices[choice].distance * DISTANCE_WEIGHT) + (departure * departure);
}

/* Extends a chain of cost `so_far`, which has displaced `rank`, by each move open to that rank. The
 * prices see to it that no move improves on a settled device's chain. */
static void offer_moves(planning *plan, int rank, cost so_far) {
  const ru_plan_rank self = plan->ranks[rank];
  device_state *devices = plan->devices;
  const cost counted = plan->loads_only ? 0 : 1;
  int modulo = rank % self.choice_count;
  if (plan->chosen[rank] >= 0)
    so_far -= counted * choice_cost(&self, plan->chosen[rank], modulo);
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
static int cheapest_unsettled(const planning *plan, cost limit) {
  int best = -1;
  for (int d = 0; d < plan->device_count; d++) {
    const device_state *device = &plan->devices[d];
    if (!device->settled && device->chain != UNREACHED && device->chain - device->price < limit) {
      limit = device->chain - device->price;
      best = d;
    }
  }
  return best;
}

static void begin_search(planning *plan, int rank) {
  for (int d = 0; d < plan->device_count; d++) {
    plan->devices[d].chain = UNREACHED;
    plan->devices[d].settled = false;
    plan->devices[d].first_seated = -1;
  }
  for (int seated = rank - 1; seated >= 0; seated--)
    if (plan->device_of[seated] >= 0) {
      plan->next_seated[seated] = plan->devices[plan->device_of[seated]].first_seated;
      plan->devices[plan->device_of[seated]].first_seated = seated;
    }
  offer_moves(plan, rank, 0);
}

/* Returns the device whose load the cheapest chain for `rank` raises, or -1, and that cost. */
static int find_chain(planning *plan, int rank, cost *total) {
  begin_search(plan, rank);
  int end = -1;
  *total = UNREACHED;
  for (int d = cheapest_unsettled(plan, *total); d >= 0; d = cheapest_unsettled(plan, *total)) {
    device_state *device = &plan->devices[d];
    device->settled = true;
    cost here = device->chain;
    cost stopping = here + (device->load * LOAD_WEIGHT);
    if (device->load < plan->capacity && stopping < *total) {
      end = d;
      *total = stopping;
    }
    for (int seated = device->first_seated; seated >= 0; seated = plan->next_seated[seated])
      offer_moves(plan, seated, here);
  }
  return end;
}

static bool seat(planning *plan, int rank) {
  cost total = 0;
  int end = find_chain(plan, rank, &total);
  if (end < 0)
    return false;
  for (int d = 0; d < plan->device_count; d++)
    if (plan->devices[d].settled)
      plan->devices[d].price = plan->devices[d].chain - total;
  plan->devices[end].load++;
  for (int d = end; d >= 0;) {
    const device_state *step = &plan->devices[d];
    int vacated = plan->device_of[step->via_rank];
    plan->device_of[step->via_rank] = d;
    plan->chosen[step->via_rank] = step->via_choice;
    d = vacated;
  }
  return true;
}

/* False if the ranks do not fit with at most `capacity` on a device. */
static bool seat_all(planning *plan, int capacity, bool loads_only) {
  plan->capacity = capacity;
  plan->loads_only = loads_only;
  for (int d = 0; d < plan->device_count; d++)
    plan->devices[d] = (device_state){0};
  for (int rank = 0; rank < plan->rank_count; rank++) {
    plan->chosen[rank] = plan->device_of[rank] = -1;
    if (plan->ranks[rank].choice_count > 0 && !seat(plan, rank))
      return false;
  }
  return true;
}

static int even_share(const planning *plan) {
  int wanting = 0;
  for (int rank = 0; rank < plan->rank_count; rank++)
    wanting += plan->ranks[rank].choice_count > 0;
  return wanting ? ((wanting - 1) / plan->device_count) + 1 : 0;
}

/* The most even map, whatever its distances, also has the lightest busiest device. */
static int least_capacity(planning *plan) {
  seat_all(plan, plan->rank_count, true);
  int busiest = 0;
  for (int d = 0; d < plan->device_count; d++)
    if (plan->devices[d].load > busiest)
      busiest = plan->devices[d].load;
  return busiest;
}

bool ru_plan(const ru_plan_rank *ranks, int rank_count, int device_count, int *chosen) {
  if (rank_count > RU_PLAN_MAX_RANKS || device_count > RU_PLAN_MAX_DEVICES)
    return false;
  planning plan = {.ranks = ranks, .rank_count = rank_count, .device_count = device_count};
  plan.chosen = chosen;
  plan.devices = calloc((size_t)device_count + 1, sizeof *plan.devices);
  plan.device_of = calloc((size_t)rank_count + 1, sizeof *plan.device_of);
  plan.next_seated = calloc((size_t)rank_count + 1, sizeof *plan.next_seated);
  bool planned =
      plan.devices && plan.device_of && plan.next_seated &&
      (seat_all(&plan, even_share(&plan), false) || seat_all(&plan, least_capacity(&plan), false));
  free(plan.devices);
  free(plan.device_of);
  free(plan.next_seated);
  return planned;
}
