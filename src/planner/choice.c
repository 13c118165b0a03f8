#include "planner/choice.h"

#include <string.h>

void ru_add_candidates(ru_placement_request *request, const ru_choice *alone, int wanted,
                       const ru_ordinals *usable, const ru_device *devices) {
  request->candidate_count = alone->is_free ? usable->count : alone->devices.count;
  request->device_count = alone->is_free ? wanted : alone->devices.count;
  request->may_reorder = alone->is_free;
  for (int i = 0; i < request->candidate_count; i++) {
    ru_device_candidate *candidate = &request->candidates[i];
    candidate->ordinal = alone->is_free ? usable->at[i] : alone->devices.at[i];
    candidate->identity = devices[candidate->ordinal].identity;
    candidate->is_small = alone->is_free && devices[candidate->ordinal].is_small;
    RU_FORMAT(candidate->pci, "%s", devices[candidate->ordinal].pci);
  }
}

void ru_follow_assignment(ru_choice *choice, const ru_assignment *assignment) {
  if (!choice->is_free || assignment->ordinal < 0)
    return;
  size_t bytes = (size_t)assignment->device_count * sizeof assignment->ordinals[0];
  if (memcmp(choice->devices.at, assignment->ordinals, bytes) != 0)
    choice->method = RU_BY_PLAN;
  memcpy(choice->devices.at, assignment->ordinals, bytes);
  choice->devices.count = assignment->device_count;
}
