/* Planning for a communicator that has only some of a node's ranks. The others may be planning for
 * themselves, so each plan leaves a claim for every rank's device, and goes round earlier claims.
 */
#include "placement/steps.h"

#include "base/notice.h"
#include "planner/matching.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A claim is a notice whose word is a device's identity. Its number tells it from others on that
 * device. One more notice is a lock, which lets one plan at a time read claims and add its own. */
enum { LOCK = -1, LONGEST_LOCK_MS = 2000 };

typedef struct request_list {
  ru_placement_request *at;
  int count;
} request_list;

/* Where the launcher does not name its job, all of this user's claims on the host count. */
static uint64_t claims_key(const ru_launch *launch) {
  char host[RU_HOST_NAME_SIZE];
  ru_host_name(host);
  uint64_t key = ru_meeting_key(ru_environ(), launch, host);
  return ru_hash(key ? key : ru_host_key(), "claims");
}

static int take_lock(uint64_t key) {
  int lock = -1;
  for (int waited = 0; waited < LONGEST_LOCK_MS; waited++) {
    lock = ru_notice_post((ru_notice){key, LOCK, 0});
    if (lock >= 0 || errno != EADDRINUSE)
      break;
    poll(NULL, 0, 1);
  }
  return lock;
}

static void add_claim_as_request(void *context, ru_notice claim) {
  request_list *list = context;
  if (claim.number == LOCK || list->count == RU_PLAN_MAX_RANKS ||
      !ru_notice_is_from_this_user(claim))
    return;
  ru_placement_request *longer = realloc(list->at, (size_t)(list->count + 1) * sizeof *longer);
  if (!longer)
    return;
  list->at = longer;
  ru_placement_request *request = memset(&longer[list->count++], 0, sizeof *request);
  request->candidate_count = 1;
  request->candidates[0].identity = claim.word;
}

static void claim(ru_placement *placement, uint64_t key, uint64_t identity) {
  int descriptor = -1;
  int number = 0;
  do
    descriptor = ru_notice_post((ru_notice){key, number++, identity});
  while (descriptor < 0 && errno == EADDRINUSE);
  if (descriptor >= 0)
    placement->claims[placement->claim_count++] = descriptor;
}

static void claim_devices(ru_placement *placement, uint64_t key, int count) {
  for (int r = 0; r < count; r++)
    for (int c = 0; c < placement->requests[r].candidate_count; c++) {
      const ru_device_candidate *candidate = &placement->requests[r].candidates[c];
      if (candidate->ordinal == placement->assignments[r].ordinal) {
        claim(placement, key, candidate->identity);
        break;
      }
    }
}

static bool assign_and_claim(ru_placement *placement, const ru_topology *topology, uint64_t key,
                             request_list *all) {
  int own = all->count;
  memcpy(all->at, placement->requests, (size_t)own * sizeof *all->at);
  ru_notices_list(key, add_claim_as_request, all);
  ru_assignment *assignments = calloc((size_t)all->count, sizeof *assignments);
  bool assigned = assignments && ru_assign(topology, all->at, all->count, assignments);
  if (assigned) {
    memcpy(placement->assignments, assignments, (size_t)own * sizeof *assignments);
    claim_devices(placement, key, own);
  }
  free(assignments);
  return assigned;
}

bool ru_assign_around_claims(ru_placement *placement, const ru_placement_input *in,
                             const ru_topology *topology) {
  int count = in->node->comm.size;
  uint64_t key = claims_key(in->launch);
  request_list all = {calloc((size_t)count, sizeof *all.at), count};
  placement->claims = calloc((size_t)count, sizeof *placement->claims);
  int lock = take_lock(key);
  bool assigned = all.at && placement->claims && assign_and_claim(placement, topology, key, &all);
  if (lock >= 0)
    close(lock);
  free(all.at);
  return assigned;
}

void ru_release_claims(ru_placement *placement) {
  while (placement->claim_count > 0)
    close(placement->claims[--placement->claim_count]);
  free(placement->claims);
}
