#include "check/trials/routes.h"

bool ru_route_exists(const ru_node *node, runup_route route) {
  if (route == RUNUP_ROUTE_ON_NODE)
    return node->ring.largest > 1;
  return route != RUNUP_ROUTE_BETWEEN_NODES || node->ring.count > 1;
}

bool ru_route_link(const ru_node *node, ru_comm job, runup_route route, int round, ru_link *link) {
  int local_rank = node->comm.rank;
  int size = node->comm.size;
  *link = (ru_link){job, job.rank, job.rank};
  if (route == RUNUP_ROUTE_SELF)
    return round == 0;
  if (route == RUNUP_ROUTE_ON_NODE) {
    link->to = node->ranks[(local_rank + 1) % size];
    link->from = node->ranks[(local_rank + size - 1) % size];
    return round == 0 && size > 1;
  }
  int ring = local_rank + round * size;
  if (node->ring.count < 2 || ring >= node->ring.largest)
    return false;
  link->to = node->next[ring % node->ring.next_size];
  link->from = node->previous[ring % node->ring.previous_size];
  return true;
}

int ru_bounded_colour(const ru_node *node) {
  enum { RANKS_PER_NODE = RU_MOST_BOUNDED_RANKS / 3 };
  /* An odd last node joins the pair before it. */
  int pairs = node->ring.count > 1 ? node->ring.count / 2 : 1;
  int pair = node->ring.index / 2 < pairs ? node->ring.index / 2 : pairs - 1;
  return node->comm.rank / RANKS_PER_NODE * pairs + pair;
}
