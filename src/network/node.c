#include "network/node.h"

#include <limits.h>
#include <stdlib.h>

/* MPI's colours have 31 bits, and among 10,000 hosts two would share one in about 2% of jobs. So
 * ranks whose keys differ in the other bits are split again. */
ru_comm ru_split_by_key(ru_comm job, uint64_t key) {
  ru_comm coarse = ru_comm_split(job, (int)(key & INT_MAX));
  uint64_t common[] = {key, ~key};
  ru_comm_reduce(coarse, common, sizeof common, RU_AND_BYTES);
  if (common[0] == key && common[1] == ~key)
    return coarse;
  ru_comm fine = ru_comm_split(coarse, (int)(key >> 33));
  ru_comm_free(&coarse);
  return fine;
}

/* MPI may cut one host into several groups, and containers may give one host several names. So
 * MPI's groups are kept whole, and joined where their first ranks have one host. */
static void find_host_comm(ru_node *node, ru_comm job) {
  ru_comm shared = ru_comm_split_shared(job);
  node->shared_size = shared.size;
  if (shared.size == job.size) {
    node->comm = shared;
    return;
  }
  uint64_t key = ru_host_key();
  ru_comm_broadcast(shared, 0, &key, sizeof key);
  ru_comm_free(&shared);
  node->comm = ru_split_by_key(job, key);
}

static ru_node_ring measure_ring(ru_comm leaders, int size) {
  ru_node_ring ring = {.index = leaders.rank, .count = leaders.size};
  ring.largest = ru_largest(leaders, size);
  ru_comm_shift(leaders, 1, &size, 1, &ring.previous_size, 1);
  ru_comm_shift(leaders, -1, &size, 1, &ring.next_size, 1);
  return ring;
}

/* The three lists are one block, so that one broadcast carries them all. */
static void list_ranks(ru_node *node, ru_comm job, ru_comm leaders) {
  const ru_node_ring *ring = &node->ring;
  int size = node->comm.size;
  node->previous = node->ranks + size;
  node->next = node->previous + ring->previous_size;
  ru_comm_gather(node->comm, &job.rank, node->ranks, sizeof job.rank);
  if (leaders.size > 0) {
    ru_comm_shift(leaders, 1, node->ranks, size, node->previous, ring->previous_size);
    ru_comm_shift(leaders, -1, node->ranks, size, node->next, ring->next_size);
  }
  ru_comm_broadcast(node->comm, 0, node->ranks,
                    (size_t)(size + ring->previous_size + ring->next_size) * sizeof(int));
}

bool ru_node_form(ru_node *node, ru_comm members, ru_comm job, ru_findings *findings) {
  find_host_comm(node, members);
  int size = node->comm.size;
  ru_comm leaders = {0};
  node->ring = (ru_node_ring){.count = 1, .largest = size};
  if (size < members.size) {
    leaders = ru_comm_split(members, node->comm.rank == 0 ? 0 : -1);
    if (leaders.size > 0)
      node->ring = measure_ring(leaders, size);
    ru_comm_broadcast(node->comm, 0, &node->ring, sizeof node->ring);
  }
  int count = size + node->ring.previous_size + node->ring.next_size;
  node->ranks = calloc((size_t)count, sizeof(int));
  if (!node->ranks)
    ru_raise_out_of_memory(findings);
  bool formed = ru_all(members, node->ranks != NULL) && node->ranks;
  for (int i = 0; formed && i < size; i++)
    node->ranks[i] = i;
  if (formed && size < job.size)
    list_ranks(node, job, leaders);
  ru_comm_free(&leaders);
  return formed;
}

void ru_node_tell_neighbours(const ru_node *node, ru_comm job, const void *record, void *neighbours,
                             size_t bytes) {
  if (node->comm.rank == 0) {
    ru_comm_pass((ru_link){job, node->next[0], node->previous[0]}, record, neighbours, bytes);
    ru_comm_pass((ru_link){job, node->previous[0], node->next[0]}, record,
                 (char *)neighbours + bytes, bytes);
  }
  ru_comm_broadcast(node->comm, 0, neighbours, 2 * bytes);
}

void ru_node_free(ru_node *node) {
  ru_comm_free(&node->comm);
  free(node->ranks);
  *node = (ru_node){0};
}
