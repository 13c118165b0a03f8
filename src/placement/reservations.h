/* Planning for a communicator that has only some of a node's ranks. The others may be planning for
 * themselves, so each rank leaves a reservation for its device, and a plan goes round earlier
 * reservations. */
#pragma once

#include "launcher/launcher.h"
#include "planner/request.h"

/* The descriptors of notices that last until the job ends. */
typedef struct ru_held_notices {
  int count, at[RU_MAX_RANK_DEVICES + 1];
} ru_held_notices;

static inline void ru_hold_notice(ru_held_notices *held, int descriptor) {
  if (descriptor >= 0)
    held->at[held->count++] = descriptor;
}

/* Each returns a descriptor, or -1. The lock or the reservation lasts until that is closed. */
int ru_lock_reservations(const ru_launch *launch);
int ru_reserve_device(const ru_launch *launch, uint64_t identity);

/* Like ru_assign. Call it under the lock. */
bool ru_assign_around_reservations(const ru_launch *launch, const ru_topology *topology,
                                   const ru_placement_request *requests, int count,
                                   ru_assignment *assignments);
