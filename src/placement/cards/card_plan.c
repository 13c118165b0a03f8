#include "placement/cards/card_plan.h"

#include "planner/distance.h"
#include "planner/matching.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

typedef struct usable_card {
  const ru_pci_device *device;
  const ru_card_state *state;
} usable_card;

typedef struct card_plan {
  const ru_topology *topology;
  usable_card *cards;
  int card_count;
  bool all_are_usable;
  ru_match_choice *options; /* for each rank, room for every card */
  ru_match_rank *ranks;
  int *chosen;
} card_plan;

static ru_card_outcome list_usable(card_plan *plan, const ru_card_state *states) {
  int known = 0;
  for (int c = 0; c < plan->topology->card_count; c++) {
    known += states[c].kind != RU_CARD_OTHER;
    if (!states[c].is_usable)
      continue;
    plan->cards[plan->card_count++] = (usable_card){&plan->topology->cards[c], &states[c]};
    if (states[c].fabric != plan->cards[0].state->fabric)
      return RU_CARD_FABRICS_DIFFER;
  }
  plan->all_are_usable = plan->card_count == known;
  if (plan->card_count > 0)
    return RU_CARD_CHOSEN;
  return known > 0 ? RU_CARD_NONE_USABLE : RU_CARD_NONE_KNOWN;
}

static int distance_to(const card_plan *plan, const ru_card_request *request, int c) {
  return ru_topology_card_distance(plan->topology, request->gpu, request->cpus,
                                   plan->cards[c].device);
}

static ru_match_rank list_options(const card_plan *plan, const ru_card_request *request,
                                  ru_match_choice *options) {
  int least = INT_MAX;
  for (int c = 0; c < plan->card_count; c++)
    least = MIN(least, distance_to(plan, request, c));
  int count = 0;
  for (int c = 0; c < plan->card_count; c++) {
    bool is_nearest = distance_to(plan, request, c) == least;
    if (is_nearest || (request->gpu && !ru_topology_far(plan->topology, &request->gpu->cpus,
                                                        plan->cards[c].device)))
      options[count++] = (ru_match_choice){c, !is_nearest};
  }
  return (ru_match_rank){options, count, request->local_rank_offset, .device_count = 1};
}

static int card_of(const card_plan *plan, int rank) {
  return plan->ranks[rank].choices[plan->chosen[rank]].device;
}

static bool write_cray_mapping(const card_plan *plan, int count, char *mapping, size_t capacity) {
  for (int c = 0; c < plan->card_count; c++) {
    const ru_card_state *state = plan->cards[c].state;
    int number = 0;
    if (state->kind != RU_CARD_SLINGSHOT ||
        !ru_parse_count(ru_trim(state->name + strlen("cxi")), &number) ||
        number >= plan->card_count)
      return false;
    ru_cpus ranks = {0}; /* the list is written as one of CPUs is */
    for (int r = 0; r < count; r++)
      if (card_of(plan, r) == c)
        ru_cpus_add(&ranks, r);
    ru_text list;
    if (!ru_cpus_format(&ranks, list.text, sizeof list.text))
      return false;
    if (ru_cpus_count(&ranks) > 0)
      ru_append(mapping, capacity, "%s%d:%s", mapping[0] ? ";" : "", number, list.text);
  }
  return plan->all_are_usable && strlen(mapping) + 1 < capacity;
}

static void choose(card_plan *plan, const ru_card_request *requests, int count,
                   ru_card_choice *choices) {
  for (int r = 0; r < count; r++)
    plan->ranks[r] = list_options(plan, &requests[r], &plan->options[r * plan->card_count]);
  if (!ru_match(plan->ranks, count, NULL, plan->card_count, plan->chosen))
    return;
  ru_card_choice common = {RU_CARD_CHOSEN, .all_have_addresses = true};
  for (int c = 0; c < plan->card_count; c++)
    common.all_have_addresses = common.all_have_addresses && plan->cards[c].state->has_address;
  if (!write_cray_mapping(plan, count, common.cray_mapping, sizeof common.cray_mapping))
    common.cray_mapping[0] = '\0';
  for (int r = 0; r < count; r++) {
    const ru_pci_device *card = plan->cards[card_of(plan, r)].device;
    choices[r] = common;
    RU_FORMAT(choices[r].pci, "%s", card->pci);
    RU_FORMAT(choices[r].name, "%s", card->name);
  }
}

void ru_plan_cards(const ru_topology *topology, const ru_card_state *states,
                   const ru_card_request *requests, int count, ru_card_choice *choices) {
  size_t room = (size_t)topology->card_count + 1;
  card_plan plan = {.topology = topology,
                    .cards = calloc(room, sizeof *plan.cards),
                    .options = calloc(room * (size_t)count, sizeof *plan.options),
                    .ranks = calloc((size_t)count, sizeof *plan.ranks),
                    .chosen = calloc((size_t)count, sizeof *plan.chosen)};
  bool has_memory = plan.cards && plan.options && plan.ranks && plan.chosen;
  ru_card_outcome outcome = has_memory ? list_usable(&plan, states) : RU_CARD_NOT_PLANNED;
  memset(choices, 0, (size_t)count * sizeof *choices);
  if (outcome == RU_CARD_CHOSEN)
    choose(&plan, requests, count, choices);
  else
    for (int r = 0; r < count; r++)
      choices[r].outcome = outcome;
  free(plan.cards);
  free(plan.options);
  free(plan.ranks);
  free(plan.chosen);
}
