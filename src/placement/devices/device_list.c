#include "placement/devices/device_list.h"

_Static_assert((int)RU_MAX_DEVICES_PER_RANK <= (int)RU_MAX_RANK_DEVICES, "a list must hold them");

int ru_place_of(int ordinal, const int *ordinals, int count) {
  for (int place = 0; place < count; place++)
    if (ordinals[place] == ordinal)
      return place;
  return -1;
}

static void add(ru_device_list *list, int ordinal) {
  if (!ru_device_list_has(list, ordinal))
    list->at[list->count++] = ordinal;
}

ru_device_list ru_devices_from(int first, const ru_ordinals *usable, int wanted) {
  ru_device_list list = {1, {first}};
  int next = ru_place_of(first, usable->at, usable->count) + 1;
  for (int i = 0; i < usable->count && list.count < wanted; i++)
    add(&list, usable->at[(next + i) % usable->count]);
  return list;
}

static ru_choice starting_at(ru_binding_method method, int first, const ru_choice_facts *facts) {
  return (ru_choice){method, .devices = ru_devices_from(first, facts->usable, facts->wanted)};
}

/* The ranks take `wanted` entries each, in turn, of the first `count` in `pool`, which repeat. A
 * device that comes twice counts once. */
static ru_choice by_local_rank(ru_binding_method method, const ru_ordinals *pool, int count,
                               const ru_choice_facts *facts) {
  if (pool->count > 1 && facts->local_rank < 0)
    return (ru_choice){.method = RU_UNBOUND};
  ru_choice choice = {.method = method};
  int first = facts->local_rank > 0 ? facts->local_rank % count * facts->wanted : 0;
  for (int i = 0; i < facts->wanted; i++)
    add(&choice.devices, pool->at[(first + i) % count]);
  return choice;
}

ru_choice ru_choose_devices(const ru_choice_facts *facts) {
  const ru_ordinals *usable = facts->usable;
  if (facts->kokkos_device >= 0)
    return starting_at(RU_BY_KOKKOS, facts->kokkos_device, facts);
  if (facts->map_is_kokkos_id)
    return starting_at(RU_BY_MAP, facts->map->at[0], facts);
  if (facts->map->count > 0)
    return by_local_rank(RU_BY_MAP, facts->map, facts->map->count, facts);
  if (facts->preselected_device >= 0)
    return starting_at(RU_BY_PROGRAM, facts->preselected_device, facts);
  if (usable->count == 1)
    return starting_at(RU_BY_ONLY_DEVICE, usable->at[0], facts);
  ru_choice choice =
      by_local_rank(RU_BY_LOCAL_RANK, usable, usable->count - facts->spare_count, facts);
  /* A list that names a missing device is not planned over, so that the mistake is reported. */
  choice.is_free = choice.method == RU_BY_LOCAL_RANK && usable->count <= RU_MAX_CANDIDATES;
  for (int i = 0; i < usable->count; i++)
    choice.is_free = choice.is_free && usable->at[i] < facts->device_count;
  return choice;
}
