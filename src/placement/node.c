#include "placement/node.h"

#include "util/agree.h"

#include <limits.h>
#include <stdlib.h>

typedef struct key_range {
  uint64_t lowest, highest;
} key_range;

static void merge_key_ranges(const void *lower, void *higher, size_t bytes) {
  (void)bytes;
  const key_range *other = lower;
  key_range *range = higher;
  if (other->lowest < range->lowest)
    range->lowest = other->lowest;
  if (other->highest > range->highest)
    range->highest = other->highest;
}

/* A colour has 31 bits, and among 10,000 hosts two share one in about 2% of jobs. */
ru_group ru_split_by_key(ru_group job, uint64_t key) {
  ru_group coarse = ru_comm_split(job, (int)(key & INT_MAX));
  key_range range = {key, key};
  ru_comm_reduce(coarse, &range, sizeof range, merge_key_ranges);
  if (range.lowest == range.highest)
    return coarse;
  ru_group fine = ru_comm_split(coarse, (int)(key >> 33));
  ru_comm_free(&coarse);
  return fine;
}

/* MPI may cut one host into several groups, and containers may give one host several names. So
 * MPI's groups are kept whole, and joined where their first ranks have one host. */
static void find_host_group(ru_node *node, ru_group job) {
  ru_group shared = ru_comm_split_shared(job);
  node->shared_size = shared.size;
  if (shared.size == job.size) {
    node->group = shared;
    return;
  }
  uint64_t key = ru_host_key();
  ru_comm_broadcast(shared, &key, sizeof key);
  ru_comm_free(&shared);
  node->group = ru_split_by_key(job, key);
}

static ru_node_ring measure_ring(ru_group leaders, int size) {
  ru_node_ring ring = {.index = leaders.rank, .count = leaders.size};
  ring.largest = ru_largest(leaders, size);
  ru_comm_shift(leaders, 1, &size, 1, &ring.previous_size, 1);
  ru_comm_shift(leaders, -1, &size, 1, &ring.next_size, 1);
  return ring;
}

static void learn_neighbours(ru_node *node, ru_group job, ru_group leaders) {
  const ru_node_ring *ring = &node->ring;
  int *own = node->next + ring->next_size;
  ru_comm_gather(node->group, &job.rank, own, sizeof job.rank);
  if (leaders.size > 0) {
    ru_comm_shift(leaders, 1, own, node->group.size, node->previous, ring->previous_size);
    ru_comm_shift(leaders, -1, own, node->group.size, node->next, ring->next_size);
  }
  ru_comm_broadcast(node->group, node->previous,
                    (size_t)(ring->previous_size + ring->next_size) * sizeof(int));
}

bool ru_node_form(ru_node *node, ru_group job, ru_findings *findings) {
  find_host_group(node, job);
  int size = node->group.size;
  bool several = size < job.size;
  ru_group leaders = {0};
  node->ring = (ru_node_ring){.count = 1, .largest = size};
  if (several) {
    leaders = ru_comm_split(job, node->group.rank == 0 ? 0 : -1);
    if (leaders.size > 0)
      node->ring = measure_ring(leaders, size);
    ru_comm_broadcast(node->group, &node->ring, sizeof node->ring);
  }

  /* One block: the previous node's ranks, the next node's, and our own. */
  int rank_count = node->ring.previous_size + node->ring.next_size + size;
  node->previous = calloc((size_t)rank_count, sizeof(int));
  node->seats = calloc((size_t)size, sizeof(ru_seat));
  node->sites = calloc((size_t)size, sizeof(ru_site));
  node->bids = calloc((size_t)size, sizeof(ru_bid));
  node->answers = calloc((size_t)size, sizeof(ru_answer));
  bool allocated = node->previous && node->seats && node->sites && node->bids && node->answers;
  if (!allocated)
    ru_raise_out_of_memory(findings);
  node->formed = ru_all(job, allocated) && allocated;
  if (node->formed && several) {
    node->next = node->previous + node->ring.previous_size;
    learn_neighbours(node, job, leaders);
  }
  ru_comm_free(&leaders);
  return node->formed;
}

void ru_node_share_seat(ru_node *node, const ru_seat *seat) {
  ru_comm_allgather(node->group, seat, node->seats, sizeof *seat);
}

void ru_node_free(ru_node *node) {
  ru_comm_free(&node->group);
  free(node->previous);
  free(node->seats);
  free(node->sites);
  free(node->bids);
  free(node->answers);
  *node = (ru_node){0};
}
