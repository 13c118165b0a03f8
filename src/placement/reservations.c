#include "placement/reservations.h"

#include "base/notice.h"
#include "base/system.h"
#include "planner/assignment.h"
#include "planner/matching.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

/* A reservation is a notice whose value is a device's identity. Its number tells it from others on
 * that device. One more notice is a lock, which lets one plan at a time read reservations and add
 * its own. */
enum { LOCK = -1, LONGEST_LOCK_MS = 2000 };

typedef struct request_list {
  ru_placement_request *at;
  int count;
} request_list;

/* Where the launcher does not name its job, all of this user's reservations on the host count. */
static uint64_t reservations_key(const ru_launch *launch) {
  char host[RU_HOST_NAME_SIZE];
  ru_host_name(host);
  uint64_t key = ru_meeting_key(ru_environ(), launch, host);
  return ru_hash(key ? key : ru_host_key(), "reservations");
}

int ru_lock_reservations(const ru_launch *launch) {
  uint64_t key = reservations_key(launch);
  int lock = -1;
  for (int waited = 0; waited < LONGEST_LOCK_MS; waited++) {
    lock = ru_notice_post((ru_notice){key, LOCK, 0});
    if (lock >= 0 || errno != EADDRINUSE)
      break;
    poll(NULL, 0, 1);
  }
  return lock;
}

static void add_reservation_as_request(void *context, ru_notice reservation) {
  request_list *list = context;
  if (reservation.number == LOCK || list->count == RU_PLAN_MAX_RANKS ||
      !ru_notice_is_from_this_user(reservation))
    return;
  ru_placement_request *longer = realloc(list->at, (size_t)(list->count + 1) * sizeof *longer);
  if (!longer)
    return;
  list->at = longer;
  ru_placement_request *request = memset(&longer[list->count++], 0, sizeof *request);
  request->candidate_count = 1;
  request->candidates[0].identity = reservation.value;
}

bool ru_assign_around_reservations(const ru_launch *launch, const ru_topology *topology,
                                   const ru_placement_request *requests, int count,
                                   ru_assignment *assignments) {
  request_list all = {calloc((size_t)count, sizeof *all.at), count};
  if (!all.at)
    return false;
  memcpy(all.at, requests, (size_t)count * sizeof *all.at);
  ru_notices_list(reservations_key(launch), add_reservation_as_request, &all);
  ru_assignment *for_all = calloc((size_t)all.count, sizeof *for_all);
  bool assigned = for_all && ru_assign(topology, all.at, all.count, for_all);
  if (assigned)
    memcpy(assignments, for_all, (size_t)count * sizeof *assignments);
  free(for_all);
  free(all.at);
  return assigned;
}

int ru_reserve_device(const ru_launch *launch, uint64_t identity) {
  for (ru_notice reservation = {reservations_key(launch), 0, identity};; reservation.number++) {
    int descriptor = ru_notice_post(reservation);
    if (descriptor >= 0 || errno != EADDRINUSE)
      return descriptor;
  }
}
