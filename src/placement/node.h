/* The ranks of this host, and of the two hosts beside it in a ring of all hosts. */
#pragma once

#include "comm/comm.h"
#include "placement/decision.h"
#include "placement/site.h"
#include "report/findings.h"

/* What one rank tells the others on its node. */
typedef struct ru_seat {
  int rank;
  int launcher_local_rank; /* -1 if not trusted */
  int held;                /* the device that the program had chosen, or -1 */
  int ordinal;             /* -1 while unbound */
  bool put_by_program;     /* on that device, itself or through Kokkos */
  uint64_t identity;       /* of the device that it has, or was refused; else 0 */
  char pci[24];
  ru_cpus running, given; /* as in ru_affinity */
  int threads;            /* that it was told to start; at least 1 */
  bool awaits_plan, has_layout, may_be_far;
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
  bool formed;          /* then these four exist, by local rank */
  ru_seat *seats;
  ru_site *sites;
  ru_bid *bids;
  ru_answer *answers;
} ru_node;

/* Collective over the job. False on all ranks if one has no memory, which it raises. */
bool ru_node_form(ru_node *node, ru_group job, ru_findings *findings);

/* Collective over the node. */
void ru_node_share_seat(ru_node *node, const ru_seat *seat);

/* Collective. The ranks with the same key, in rank order. */
ru_group ru_split_by_key(ru_group job, uint64_t key);

void ru_node_free(ru_node *node);
