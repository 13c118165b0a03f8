#include "placement/choice.h"

static const ru_choice undecided = {RU_UNBOUND, -1};

static ru_choice by_local_rank(ru_binding_method method, const ru_ordinals *list, int local_rank) {
  if (list->count > 1 && local_rank < 0)
    return undecided;
  return (ru_choice){method, list->at[list->count > 1 ? local_rank % list->count : 0]};
}

ru_choice ru_choose_device(const ru_choice_facts *facts) {
  if (facts->kokkos_device >= 0)
    return (ru_choice){RU_BY_KOKKOS, facts->kokkos_device};
  if (facts->request->map.count > 0)
    return by_local_rank(RU_BY_MAP, &facts->request->map, facts->local_rank);
  if (facts->held >= 0)
    return (ru_choice){RU_BY_PROGRAM, facts->held};
  return by_local_rank(facts->usable->count == 1 ? RU_BY_ONLY_DEVICE : RU_BY_LOCAL_RANK,
                       facts->usable, facts->local_rank);
}

const char *ru_binding_method_name(ru_binding_method method) {
  static const char *const names[] = {[RU_UNBOUND] = "none",
                                      [RU_BY_KOKKOS] = "kokkos",
                                      [RU_BY_MAP] = "map",
                                      [RU_BY_PROGRAM] = "program",
                                      [RU_BY_ONLY_DEVICE] = "only-device",
                                      [RU_BY_LOCAL_RANK] = "local-rank",
                                      [RU_BY_PLAN] = "planned"};
  return names[method];
}
