#include "planner/choice.h"

static ru_choice by_local_rank(ru_binding_method method, const ru_ordinals *list, int count,
                               int local_rank) {
  if (list->count > 1 && local_rank < 0)
    return (ru_choice){RU_UNBOUND, .ordinal = -1};
  return (ru_choice){method, .ordinal = list->at[list->count > 1 ? local_rank % count : 0]};
}

ru_choice ru_choose_device(const ru_choice_facts *facts) {
  const ru_ordinals *usable = facts->usable;
  if (facts->kokkos_device >= 0)
    return (ru_choice){RU_BY_KOKKOS, .ordinal = facts->kokkos_device};
  if (facts->map->count > 0)
    return by_local_rank(RU_BY_MAP, facts->map, facts->map->count, facts->local_rank);
  if (facts->preselected_device >= 0)
    return (ru_choice){RU_BY_PROGRAM, .ordinal = facts->preselected_device};
  ru_choice choice = by_local_rank(usable->count == 1 ? RU_BY_ONLY_DEVICE : RU_BY_LOCAL_RANK,
                                   usable, usable->count - facts->spare_count, facts->local_rank);
  /* A list that names a missing device is not planned over, so that the mistake is reported. */
  choice.is_free = choice.method == RU_BY_LOCAL_RANK && usable->count <= RU_MAX_CANDIDATES;
  for (int i = 0; i < usable->count; i++)
    choice.is_free = choice.is_free && usable->at[i] < facts->device_count;
  return choice;
}

void ru_add_candidates(ru_placement_request *request, ru_choice alone, const ru_ordinals *usable,
                       const ru_device *devices) {
  request->candidate_count = alone.is_free ? usable->count : alone.ordinal >= 0;
  request->may_reorder = alone.is_free;
  for (int i = 0; i < request->candidate_count; i++) {
    ru_device_candidate *candidate = &request->candidates[i];
    candidate->ordinal = alone.is_free ? usable->at[i] : alone.ordinal;
    candidate->identity = devices[candidate->ordinal].identity;
    candidate->is_small = alone.is_free && devices[candidate->ordinal].is_small;
    RU_FORMAT(candidate->pci, "%s", devices[candidate->ordinal].pci);
  }
}

ru_choice ru_follow_assignment(ru_choice alone, const ru_assignment *assignment) {
  if (assignment->stays_on_0)
    return (ru_choice){RU_BY_PROGRAM, .ordinal = 0};
  bool moved = alone.is_free && assignment->ordinal >= 0 && assignment->ordinal != alone.ordinal;
  return moved ? (ru_choice){RU_BY_PLAN, .ordinal = assignment->ordinal} : alone;
}
