/* How a rank comes by its devices: what it asks of the node's plan, and what it makes of the
 * answer. A live job and `runup plan` both take these steps, after ru_choose_devices. */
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

typedef struct ru_device_list {
  int count;
  int at[RU_MAX_RANK_DEVICES]; /* ordinals */
} ru_device_list;

typedef struct ru_choice {
  ru_binding_method method; /* RU_UNBOUND: no new device was chosen */
  ru_device_list devices;   /* a user's list may name one that does not exist */
  bool is_free;             /* the plan may give the rank any usable devices instead */
} ru_choice;

/* A rank that is not free names all its devices, so that the others are planned around them. */
void ru_add_candidates(ru_placement_request *request, const ru_choice *alone, int wanted,
                       const ru_ordinals *usable, const ru_device *devices);

void ru_follow_assignment(ru_choice *choice, const ru_assignment *assignment);
