/* A minimum-cost flow by successive shortest paths. A rank has a slot for each device that it
 * wants. Load flows from the slots to their devices, and on through the groups that hold those.
 *
 * Slots are filled one at a time. A new one may push a chain of filled slots to other devices, and
 * the cheapest chain keeps the map optimal. A price on each device and group keeps the steps
 * non-negative, so Dijkstra's search finds that chain. */
#include "planner/matching.h"

#include <stdint.h>
#include <stdlib.h>

/* The aims of matching.h after the first, as three numbers that are compared in turn. Within one
 * number the aims are weighted. A chain visits each device at most once, so the weights are large
 * enough that a later aim can never outweigh an earlier one. */
typedef struct {
  int64_t devices; /* distance, then the devices' loads */
  int64_t groups;  /* their loads, level by level */
  int64_t order;   /* reluctance, then departure */
} cost;

enum { LOAD_BITS = 14, DEPARTURE_BITS = 25 };
static const cost unreached = {.devices = INT64_MAX / 2};

static cost sum(cost a, cost b) {
  return (cost){a.devices + b.devices, a.groups + b.groups, a.order + b.order};
}

static cost difference(cost a, cost b) {
  return (cost){a.devices - b.devices, a.groups - b.groups, a.order - b.order};
}

static bool is_less(cost a, cost b) {
  if (a.devices != b.devices)
    return a.devices < b.devices;
  return a.groups != b.groups ? a.groups < b.groups : a.order < b.order;
}

/* A device or a group. The devices come first. */
typedef struct {
  cost price;
  int parent; /* or -1 */
  int load;
  int first_slot; /* of those on a device, or -1 */
  /* The search for the slot being filled. The cheapest chain so far gets here from `via_vertex`, or
   * if that is -1, by `via_slot` moving here with its choice `via_choice`. */
  cost chain;
  int via_vertex, via_slot, via_choice;
  bool settled;
  bool held; /* by the rank whose moves are being tried */
} vertex;

typedef struct {
  int rank;
  int first, end; /* all the slots of that rank */
  int device;     /* or -1 */
  int next;       /* on that device, or -1 */
} slot;

typedef struct {
  const ru_match_rank *ranks;
  const ru_match_groups *groups;
  int device_count, vertex_count, slot_count;
  int capacity;
  bool loads_only;
  vertex *vertices;
  slot *slots;
  int *chosen;
} matching;

static cost choice_cost(const matching *state, int rank, int choice, int modulo) {
  if (state->loads_only)
    return (cost){0};
  const ru_match_rank *self = &state->ranks[rank];
  int64_t distance = self->choices[choice].distance;
  int64_t reluctance = self->reluctance ? self->reluctance[choice] : 0;
  int64_t departure = choice - modulo;
  return (cost){.devices = distance << LOAD_BITS,
                .order = (reluctance << DEPARTURE_BITS) + (departure * departure)};
}

/* What it costs to raise the load of a vertex from `load`. */
static cost load_cost(const matching *state, int v, int64_t load) {
  if (v < state->device_count)
    return (cost){.devices = load};
  const ru_match_group *group = &state->groups->at[v - state->device_count];
  return (cost){.devices = load < group->room ? 0 : RU_MATCH_OVERFLOW << LOAD_BITS,
                .groups = load << (LOAD_BITS * (RU_MATCH_LEVELS - 1 - group->level))};
}

static void mark_held(matching *state, const slot *mover, bool held) {
  for (int s = mover->first; s < mover->end; s++)
    if (state->slots[s].device >= 0)
      state->vertices[state->slots[s].device].held = held;
}

/* Extends a chain of cost `so_far`, which has displaced slot `s`, by each move open to that slot.
 * The prices see to it that no move improves on a settled vertex's chain. */
static void try_moves(matching *state, int s, cost so_far) {
  const slot *mover = &state->slots[s];
  const ru_match_rank self = state->ranks[mover->rank];
  int modulo = (mover->rank + self.local_rank_offset) % self.choice_count;
  if (mover->device >= 0)
    so_far = difference(so_far, choice_cost(state, mover->rank, state->chosen[s], modulo));
  mark_held(state, mover, true);
  for (int choice = 0; choice < self.choice_count; choice++) {
    vertex *target = &state->vertices[self.choices[choice].device];
    if (target->settled || target->held)
      continue;
    cost chain = sum(so_far, choice_cost(state, mover->rank, choice, modulo));
    if (is_less(chain, target->chain)) {
      target->chain = chain;
      target->via_vertex = -1;
      target->via_slot = s;
      target->via_choice = choice;
    }
  }
  mark_held(state, mover, false);
}

static void try_step(matching *state, int from, int to, cost chain) {
  if (is_less(chain, state->vertices[to].chain)) {
    state->vertices[to].chain = chain;
    state->vertices[to].via_vertex = from;
  }
}

/* A chain that has added load to a group may take as much from one of its other members. */
static void try_members(matching *state, int group) {
  for (int v = 0; v < state->vertex_count; v++) {
    const vertex *member = &state->vertices[v];
    if (member->parent == group && member->load > 0)
      try_step(state, group, v,
               difference(state->vertices[group].chain, load_cost(state, v, member->load - 1)));
  }
}

/* The unsettled vertex whose chain less its price is least, if that is below `limit`; else -1. */
static int cheapest_unsettled(const matching *state, cost limit) {
  int best = -1;
  for (int v = 0; v < state->vertex_count; v++) {
    const vertex *candidate = &state->vertices[v];
    if (candidate->settled || candidate->chain.devices == unreached.devices)
      continue;
    cost reduced = difference(candidate->chain, candidate->price);
    if (is_less(reduced, limit)) {
      limit = reduced;
      best = v;
    }
  }
  return best;
}

static void begin_search(matching *state, int s) {
  for (int v = 0; v < state->vertex_count; v++) {
    state->vertices[v].chain = unreached;
    state->vertices[v].settled = false;
    state->vertices[v].first_slot = -1;
  }
  for (int filled = s - 1; filled >= 0; filled--)
    if (state->slots[filled].device >= 0) {
      vertex *device = &state->vertices[state->slots[filled].device];
      state->slots[filled].next = device->first_slot;
      device->first_slot = filled;
    }
  try_moves(state, s, (cost){0});
}

/* Returns the outermost vertex whose load the cheapest chain for slot `s` raises, or -1, and that
 * chain's cost. */
static int find_chain(matching *state, int s, cost *total) {
  begin_search(state, s);
  int end = -1;
  *total = unreached;
  for (int v = cheapest_unsettled(state, *total); v >= 0; v = cheapest_unsettled(state, *total)) {
    vertex *here = &state->vertices[v];
    here->settled = true;
    bool is_device = v < state->device_count;
    bool is_full = is_device && here->load == state->capacity;
    cost raised = sum(here->chain, load_cost(state, v, here->load));
    if (!is_full && here->parent >= 0) {
      try_step(state, v, here->parent, raised);
    } else if (!is_full && is_less(raised, *total)) {
      end = v;
      *total = raised;
    }
    if (!is_device)
      try_members(state, v);
    for (int filled = here->first_slot; filled >= 0; filled = state->slots[filled].next)
      try_moves(state, filled, here->chain);
  }
  return end;
}

/* Carries out the step by which the chain came to `v`, and returns where it came from, or -1. */
static int take_step(matching *state, int v) {
  vertex *here = &state->vertices[v];
  if (here->via_vertex < 0) {
    int vacated = state->slots[here->via_slot].device;
    state->slots[here->via_slot].device = v;
    state->chosen[here->via_slot] = here->via_choice;
    return vacated;
  }
  if (here->via_vertex == here->parent)
    here->load--;
  else
    state->vertices[here->via_vertex].load++;
  return here->via_vertex;
}

static bool fill(matching *state, int s) {
  cost total;
  int end = find_chain(state, s, &total);
  if (end < 0)
    return false;
  for (int v = 0; v < state->vertex_count; v++)
    if (state->vertices[v].settled)
      state->vertices[v].price = difference(state->vertices[v].chain, total);
  state->vertices[end].load++;
  for (int v = end; v >= 0;)
    v = take_step(state, v);
  return true;
}

static int parent_of(const matching *state, int v) {
  if (!state->groups || state->loads_only)
    return -1;
  int devices = state->device_count;
  int group = v < devices ? state->groups->group_of[v] : state->groups->at[v - devices].parent;
  return group < 0 ? -1 : devices + group;
}

static bool has_choices(const matching *state, int s) {
  return state->ranks[state->slots[s].rank].choice_count > 0;
}

/* False if the slots do not fit with at most `capacity` on a device. */
static bool fill_all(matching *state, int capacity, bool loads_only) {
  state->capacity = capacity;
  state->loads_only = loads_only;
  for (int v = 0; v < state->vertex_count; v++)
    state->vertices[v] = (vertex){.parent = parent_of(state, v)};
  for (int s = 0; s < state->slot_count; s++)
    state->chosen[s] = state->slots[s].device = -1;
  for (int s = 0; s < state->slot_count; s++)
    if (has_choices(state, s) && !fill(state, s))
      return false;
  return true;
}

static int even_share(const matching *state) {
  int wanting = 0;
  for (int s = 0; s < state->slot_count; s++)
    wanting += has_choices(state, s);
  return wanting ? ((wanting - 1) / state->device_count) + 1 : 0;
}

/* The most even map, whatever its distances, also has the lightest busiest device. */
static int least_capacity(matching *state) {
  fill_all(state, state->slot_count, true);
  int busiest = 0;
  for (int d = 0; d < state->device_count; d++)
    if (state->vertices[d].load > busiest)
      busiest = state->vertices[d].load;
  return busiest;
}

static void list_slots(matching *state, int rank_count) {
  for (int rank = 0, s = 0; rank < rank_count; rank++)
    for (int first = s, end = s + state->ranks[rank].device_count; s < end; s++)
      state->slots[s] = (slot){.rank = rank, .first = first, .end = end};
}

bool ru_match(const ru_match_rank *ranks, int rank_count, const ru_match_groups *groups,
              int device_count, int *chosen) {
  matching state = {.ranks = ranks, .groups = groups};
  state.device_count = device_count;
  state.vertex_count = device_count + (groups ? groups->count : 0);
  state.chosen = chosen;
  for (int rank = 0; rank < rank_count; rank++)
    state.slot_count += ranks[rank].device_count;
  if (state.slot_count > RU_PLAN_MAX_RANKS || device_count > RU_PLAN_MAX_DEVICES)
    return false;
  state.vertices = calloc((size_t)state.vertex_count + 1, sizeof *state.vertices);
  state.slots = calloc((size_t)state.slot_count + 1, sizeof *state.slots);
  bool planned = state.vertices && state.slots;
  if (planned) {
    list_slots(&state, rank_count);
    planned = fill_all(&state, even_share(&state), false) ||
              fill_all(&state, least_capacity(&state), false);
  }
  free(state.vertices);
  free(state.slots);
  return planned;
}
