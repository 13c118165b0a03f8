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

ru_device_list ru_devices_by_local_rank(const ru_ordinals *pool, int count, int local_rank,
                                        int wanted) {
  ru_device_list list = {0};
  int first = local_rank > 0 ? local_rank % count * wanted : 0;
  for (int i = 0; i < wanted; i++)
    add(&list, pool->at[(first + i) % count]);
  return list;
}

ru_device_list ru_devices_from(int first, const ru_ordinals *usable, int wanted) {
  ru_device_list list = {1, {first}};
  int next = ru_place_of(first, usable->at, usable->count) + 1;
  for (int i = 0; i < usable->count && list.count < wanted; i++)
    add(&list, usable->at[(next + i) % usable->count]);
  return list;
}
