/* The ranks of this host, and of the two hosts beside it in a ring of all hosts. */
#pragma once

#include "comm/comm.h"
#include "report/findings.h"

/* What one rank tells the others on its node. */
typedef struct ru_seat {
  int rank;
  int launcher_local_rank; /* -1 if not trusted */
  int held;                /* the device that the program had chosen, or -1 */
  int ordinal;             /* -1 while unbound */
  char pci[24];
  char uuid[48];
} ru_seat;

typedef struct ru_node_ring {
  int index, count; /* of nodes */
  int largest;      /* the most ranks on any node */
  int previous_size, next_size;
} ru_node_ring;

typedef struct ru_node {
  ru_group group;
  int shared_size; /* how many ranks MPI believes to be here */
  ru_node_ring ring;
  int *previous, *next; /* the job ranks of the neighbours, if there are several nodes */
  ru_seat *seats;       /* by local rank */
} ru_node;

/* Collective over the job. False on all ranks if one has no memory, which it raises. */
bool ru_node_form(ru_node *node, ru_group job, ru_findings *findings);

/* Collective over the node. */
void ru_node_share_seat(ru_node *node, const ru_seat *seat);

void ru_node_free(ru_node *node);
