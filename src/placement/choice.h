/* Which device a rank would take by itself. */
#pragma once

#include "placement/request.h"

typedef enum ru_binding_method {
  RU_UNBOUND,
  RU_BY_KOKKOS,
  RU_BY_MAP,
  RU_BY_PROGRAM,
  RU_BY_ONLY_DEVICE,
  RU_BY_LOCAL_RANK,
  RU_BY_PLAN
} ru_binding_method;

/* Numbers are -1 where there is none. */
typedef struct ru_choice_facts {
  const ru_device_request *request;
  const ru_ordinals *usable; /* at least 1 */
  int kokkos_device;         /* of a Kokkos that is running already */
  int held;                  /* that the program chose by itself */
  int local_rank;
} ru_choice_facts;

typedef struct ru_choice {
  ru_binding_method method; /* RU_UNBOUND: the choice needs a local rank */
  int ordinal;              /* a user's list may name a device that does not exist */
} ru_choice;

ru_choice ru_choose_device(const ru_choice_facts *facts);

const char *ru_binding_method_name(ru_binding_method method);
