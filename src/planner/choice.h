/* How a rank comes by its device: what it would choose by itself, what it asks of the node's plan,
 * and what it makes of the answer. A live job and `runup plan` both go through these three. */
#pragma once

#include "planner/assignment.h"
#include "settings/settings.h"
#include "vendor/vendor.h"

typedef enum ru_binding_method {
  RU_UNBOUND,
  RU_BY_KOKKOS,
  RU_BY_MAP,
  RU_BY_PROGRAM,
  RU_BY_ONLY_DEVICE,
  RU_BY_LOCAL_RANK,
  RU_BY_PLAN
} ru_binding_method;

typedef enum ru_planning { RU_NOT_PLANNED, RU_PLANNED_AT_MEETING, RU_PLANNED_BY_MPI } ru_planning;

/* The outcome of placement for one rank. */
typedef struct ru_binding {
  int ordinal; /* -1 without a device */
  ru_binding_method method;
  ru_planning planning;
  bool before_mpi;
  bool by_launcher;  /* the local rank was the launcher's, not MPI's */
  int sharers;       /* ranks on the device, this one included */
  bool peers_hidden; /* it cannot see the device of some other rank of its node */
} ru_binding;

/* Numbers are -1 where there is none. */
typedef struct ru_choice_facts {
  const ru_ordinals *map;    /* may be empty */
  const ru_ordinals *usable; /* at least 1 */
  int device_count;
  int kokkos_device;      /* of a Kokkos that is running already */
  int preselected_device; /* that the program chose by itself */
  int local_rank;
  int spare_count; /* so many at the end of `usable` are taken only if the plan says so */
} ru_choice_facts;

typedef struct ru_choice {
  ru_binding_method method; /* RU_UNBOUND: no new device was chosen */
  int ordinal;              /* a user's list may name a device that does not exist */
  bool is_free;             /* the plan may give the rank any usable device instead */
} ru_choice;

ru_choice ru_choose_device(const ru_choice_facts *facts);

void ru_add_candidates(ru_placement_request *request, ru_choice alone, const ru_ordinals *usable,
                       const ru_device *devices);

ru_choice ru_follow_assignment(ru_choice alone, const ru_assignment *assignment);
