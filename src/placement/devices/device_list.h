/* The devices that a rank takes by itself. RUNUP_DEVICES_PER_RANK may ask for several. */
#pragma once

#include "planner/choice.h"

/* Where `ordinal` is among the first `count` of `ordinals`, or -1. */
int ru_place_of(int ordinal, const int *ordinals, int count);

static inline bool ru_device_list_has(const ru_device_list *list, int ordinal) {
  return ru_place_of(ordinal, list->at, list->count) >= 0;
}

/* `first`, and then the devices that follow it in `usable`. */
ru_device_list ru_devices_from(int first, const ru_ordinals *usable, int wanted);

/* Numbers are -1 where there is none. */
typedef struct ru_choice_facts {
  const ru_ordinals *map;    /* may be empty */
  const ru_ordinals *usable; /* at least 1 */
  int device_count;
  int wanted;             /* by each rank; at least 1 */
  int kokkos_device;      /* of a Kokkos that is running already */
  int preselected_device; /* that the program chose by itself */
  int local_rank;
  int spare_count;       /* so many at the end of `usable` are taken only if the plan says so */
  bool map_is_kokkos_id; /* as in ru_device_request */
} ru_choice_facts;

ru_choice ru_choose_devices(const ru_choice_facts *facts);
