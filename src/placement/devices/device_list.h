/* All the devices of one rank, of which RUNUP_DEVICES_PER_RANK may ask for several. */
#pragma once

#include "planner/choice.h"

typedef struct ru_device_list {
  int count;
  int at[RU_MAX_RANK_DEVICES]; /* ordinals */
} ru_device_list;

/* Where `ordinal` is among the first `count` of `ordinals`, or -1. */
int ru_place_of(int ordinal, const int *ordinals, int count);

static inline bool ru_device_list_has(const ru_device_list *list, int ordinal) {
  return ru_place_of(ordinal, list->at, list->count) >= 0;
}

/* The ranks take `wanted` entries each, in turn, of the first `count` in `pool`, which repeat. A
 * device that comes twice counts once. */
ru_device_list ru_devices_by_local_rank(const ru_ordinals *pool, int count, int local_rank,
                                        int wanted);

/* `first`, and then the devices that follow it in `usable`. */
ru_device_list ru_devices_from(int first, const ru_ordinals *usable, int wanted);
