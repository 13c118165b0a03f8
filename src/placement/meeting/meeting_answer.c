/* What the leader of a meeting decides for each rank, and what the rank makes of it. */
#include "placement/steps.h"

#include <stdlib.h>
#include <string.h>

static const ru_pci_device *first_gpu(const ru_topology *topology,
                                      const ru_placement_request *request, int ordinal) {
  for (int c = 0; c < request->candidate_count; c++)
    if (request->candidates[c].ordinal == ordinal)
      return ru_topology_gpu(topology, request->candidates[c].pci);
  return NULL;
}

static void add_cards(const ru_topology *topology, const ru_placement_request *requests, int count,
                      ru_meeting_answer *answers) {
  ru_card_request *wishes = calloc((size_t)count, sizeof *wishes);
  ru_card_choice *cards = calloc((size_t)count, sizeof *cards);
  if (topology && wishes && cards) {
    for (int r = 0; r < count; r++)
      wishes[r] =
          (ru_card_request){first_gpu(topology, &requests[r], answers[r].assignment.ordinal),
                            .cpus = &requests[r].cpus};
    ru_choose_cards(topology, wishes, count, cards);
    for (int r = 0; r < count; r++)
      answers[r].card = cards[r];
  }
  free(wishes);
  free(cards);
}

static bool see_a_common_gpu(const ru_placement_request *a, const ru_placement_request *b) {
  for (int i = 0; i < a->candidate_count; i++)
    for (int j = 0; j < b->candidate_count; j++)
      if (strcmp(a->candidates[i].pci, b->candidates[j].pci) == 0)
        return true;
  return false;
}

/* If ranks have a choice and still see none of each other's GPUs, they were given their devices. */
static int count_exclusive(const ru_placement_request *requests, int count, int rank) {
  bool another_has_a_choice = false;
  for (int r = 0; requests[rank].candidate_count > 1 && r < count; r++) {
    if (r != rank && see_a_common_gpu(&requests[r], &requests[rank]))
      return 0;
    another_has_a_choice = another_has_a_choice || (r != rank && requests[r].candidate_count > 1);
  }
  return another_has_a_choice ? requests[rank].candidate_count : 0;
}

bool ru_answer_requests(ru_placement *placement, const ru_placement_input *in,
                        const ru_placement_request *requests, int count,
                        ru_meeting_answer *answers) {
  ru_assignment *assignments = calloc((size_t)count, sizeof *assignments);
  bool decided = assignments && ru_assign(ru_topology_for(&placement->topology, requests, count),
                                          requests, count, assignments);
  for (int r = 0; decided && r < count; r++)
    answers[r] =
        (ru_meeting_answer){assignments[r], .exclusive_count = count_exclusive(requests, count, r)};
  free(assignments);
  if (decided && ru_wants_card(in))
    add_cards(ru_node_topology(&placement->topology), requests, count, answers);
  return decided;
}

void ru_follow_answer(ru_placement *placement, const ru_placement_input *in, ru_choice *choice,
                      const ru_meeting_answer *answer) {
  placement->card.choice = answer->card;
  placement->plan.exclusive_count = answer->exclusive_count;
  ru_apply_assignment(placement, in, choice, &answer->assignment, RU_PLANNED_AT_MEETING);
}
