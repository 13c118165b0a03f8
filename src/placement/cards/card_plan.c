#include "placement/cards/card_plan.h"

#include "planner/distance.h"
#include "planner/matching.h"

#include <stdlib.h>
#include <string.h>

typedef struct card_plan {
  ru_topology node; /* with only the usable cards */
  const ru_card_state **states;
  bool all_are_usable;
  ru_match_choice *options; /* for each rank, room for every card */
  ru_match_rank *ranks;
  int *chosen;
} card_plan;

static ru_card_outcome list_usable(card_plan *plan, const ru_topology *topology,
                                   const ru_card_state *states) {
  int known = 0;
  for (int c = 0; c < topology->card_count; c++) {
    known += states[c].kind != RU_CARD_OTHER;
    if (!states[c].is_usable)
      continue;
    plan->states[plan->node.card_count] = &states[c];
    plan->node.cards[plan->node.card_count++] = topology->cards[c];
    if (states[c].fabric != plan->states[0]->fabric)
      return RU_CARD_FABRICS_DIFFER;
  }
  plan->all_are_usable = plan->node.card_count == known;
  if (plan->node.card_count > 0)
    return RU_CARD_CHOSEN;
  return known > 0 ? RU_CARD_NONE_USABLE : RU_CARD_NONE_KNOWN;
}

static int list_options(const ru_topology *node, const ru_card_request *request,
                        ru_match_choice *options) {
  int count = 0;
  for (int c = 0; c < node->card_count; c++) {
    const ru_pci_device *card = &node->cards[c];
    bool is_nearest = false;
    for (int turn = 0; !is_nearest && turn < node->card_count; turn++)
      is_nearest = ru_topology_nearest_card(node, request->gpu, request->cpus, turn) == card;
    if (is_nearest || (request->gpu && !ru_topology_far(node, &request->gpu->cpus, card)))
      options[count++] = (ru_match_choice){c, !is_nearest};
  }
  return count;
}

static int card_of(const card_plan *plan, int rank) {
  return plan->ranks[rank].choices[plan->chosen[rank]].device;
}

static bool write_cray_mapping(const card_plan *plan, int count, char *mapping, size_t capacity) {
  for (int c = 0; c < plan->node.card_count; c++) {
    int number = 0;
    if (plan->states[c]->kind != RU_CARD_SLINGSHOT ||
        !ru_parse_count(ru_trim(plan->states[c]->name + strlen("cxi")), &number) ||
        number >= plan->node.card_count)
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

static void choose(card_plan *plan, const ru_topology *topology, const ru_card_state *states,
                   const ru_card_request *requests, int count, ru_card_choice *choices) {
  ru_card_choice common = {list_usable(plan, topology, states), .all_have_addresses = true};
  for (int r = 0; r < count; r++) {
    ru_match_choice *options = &plan->options[(size_t)r * (size_t)plan->node.card_count];
    plan->ranks[r] =
        (ru_match_rank){.choices = options,
                        .choice_count = list_options(&plan->node, &requests[r], options),
                        .local_rank_offset = requests[r].local_rank_offset};
  }
  bool found = common.outcome == RU_CARD_CHOSEN;
  if (found && !ru_match_ranks(plan->ranks, count, plan->node.card_count, plan->chosen))
    return;
  for (int c = 0; c < plan->node.card_count; c++)
    common.all_have_addresses = common.all_have_addresses && plan->states[c]->has_address;
  if (found && !write_cray_mapping(plan, count, common.cray_mapping, sizeof common.cray_mapping))
    common.cray_mapping[0] = '\0';
  for (int r = 0; r < count; r++) {
    choices[r] = common;
    if (!found)
      continue;
    RU_FORMAT(choices[r].pci, "%s", plan->node.cards[card_of(plan, r)].pci);
    RU_FORMAT(choices[r].name, "%s", plan->node.cards[card_of(plan, r)].name);
  }
}

void ru_plan_cards(const ru_topology *topology, const ru_card_state *states,
                   const ru_card_request *requests, int count, ru_card_choice *choices) {
  memset(choices, 0, (size_t)count * sizeof *choices);
  size_t cards = (size_t)topology->card_count + 1;
  card_plan *plan = calloc(1, sizeof *plan);
  if (!plan)
    return;
  plan->node = *topology;
  plan->node.card_count = 0;
  plan->node.cards = calloc(cards, sizeof *plan->node.cards);
  plan->states = (const ru_card_state **)calloc(cards, sizeof(const ru_card_state *));
  plan->options = calloc(cards * (size_t)count, sizeof *plan->options);
  plan->ranks = calloc((size_t)count, sizeof *plan->ranks);
  plan->chosen = calloc((size_t)count, sizeof *plan->chosen);
  if (plan->node.cards && plan->states && plan->options && plan->ranks && plan->chosen)
    choose(plan, topology, states, requests, count, choices);
  free(plan->node.cards);
  free((void *)plan->states);
  free(plan->options);
  free(plan->ranks);
  free(plan->chosen);
  free(plan);
}
