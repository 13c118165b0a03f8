#include "placement/choice.h"

static const ru_choice undecided = {RU_UNBOUND, -1};

static ru_choice by_local_rank(ru_binding_method method, const int *ordinals, int count,
                               int local_rank) {
  if (count > 1 && local_rank < 0)
    return undecided;
  int index = count > 1 ? local_rank % count : 0;
  return (ru_choice){method, ordinals ? ordinals[index] : index};
}

ru_choice ru_choose_device(const ru_choice_facts *facts) {
  const ru_ordinals *map = &facts->request->map;
  const ru_ordinals *allowed = &facts->request->allowed;
  if (facts->kokkos_device >= 0)
    return (ru_choice){RU_BY_KOKKOS, facts->kokkos_device};
  if (map->count > 0)
    return by_local_rank(RU_BY_MAP, map->at, map->count, facts->local_rank);
  if (facts->held >= 0)
    return (ru_choice){RU_BY_PROGRAM, facts->held};
  int count = allowed->count > 0 ? allowed->count : facts->device_count;
  return by_local_rank(count == 1 ? RU_BY_ONLY_DEVICE : RU_BY_LOCAL_RANK,
                       allowed->count > 0 ? allowed->at : NULL, count, facts->local_rank);
}

const char *ru_binding_method_name(ru_binding_method method) {
  static const char *const names[] = {[RU_UNBOUND] = "none",
                                      [RU_BY_KOKKOS] = "kokkos",
                                      [RU_BY_MAP] = "map",
                                      [RU_BY_PROGRAM] = "program",
                                      [RU_BY_ONLY_DEVICE] = "only-device",
                                      [RU_BY_LOCAL_RANK] = "local-rank"};
  return names[method];
}
