/* The ranks of this host, and of the two hosts beside it in a ring of all the job's hosts. */
#pragma once

#include "findings/findings.h"

typedef struct ru_node_ring {
  int index, count; /* of nodes */
  int largest;      /* the most ranks on any node */
  int previous_size, next_size;
} ru_node_ring;

typedef struct ru_node {
  ru_comm comm;    /* of size 0 until the node is formed */
  int shared_size; /* how many ranks MPI believes to be here */
  ru_node_ring ring;
  int *ranks;           /* the job rank of each local rank */
  int *previous, *next; /* the same for the two neighbours, if there are several nodes */
} ru_node;

/* Collective over `members`, the job or a part of it, and leaves the other ranks out. False on all
 * members if one has no memory, which it raises. */
bool ru_node_form(ru_node *node, ru_comm members, ru_comm job, ru_findings *findings);

/* Collective. The ranks with the same key, in rank order. */
ru_comm ru_split_by_key(ru_comm job, uint64_t key);

/* Collective over the members of several nodes. Gives this node's record, which its first rank has,
 * to both neighbours. `neighbours` gets that of the previous node, and then that of the next. */
void ru_node_tell_neighbours(const ru_node *node, ru_comm job, const void *record, void *neighbours,
                             size_t bytes);

void ru_node_free(ru_node *node);
