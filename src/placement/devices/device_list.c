#include "placement/devices/device_list.h"

_Static_assert((int)RU_MAX_DEVICES_PER_RANK <= (int)RU_MAX_RANK_DEVICES, "a list must hold them");

bool ru_device_list_has(const ru_device_list *list, int ordinal) {
  for (int i = 0; i < list->count; i++)
    if (list->at[i] == ordinal)
      return true;
  return false;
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
  int place = 0;
  while (place < usable->count && usable->at[place] != first)
    place++;
  for (int i = 0; i < usable->count && list.count < wanted; i++)
    add(&list, usable->at[(place + i) % usable->count]);
  return list;
}
