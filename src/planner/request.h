/* What a rank asks of its node's plan, and what it gets. */
#pragma once

#include "planner/distance.h"

enum { RU_MAX_CANDIDATES = 64, RU_MAX_RANK_DEVICES = RU_MAX_CANDIDATES };

typedef struct {
  uint64_t identity; /* as in ru_device */
  char pci[RU_PCI_ID_SIZE];
  int ordinal;
  bool is_small; /* as in ru_device */
} ru_device_candidate;

/* This and ru_assignment hold no pointer, so that ranks can send them. A rank that is fixed to a
 * device has one candidate, and a rank that wants none has none. */
typedef struct {
  ru_cpus cpus;
  bool wants_cores;       /* near its device, out of the CPUs of all ranks that want the same */
  bool chosen_by_program; /* the program chose its device before calling runup */
  /* The program may have chosen device 0, one of its candidates. With a runtime that has no
   * contexts, that looks the same as choosing nothing. */
  bool may_have_chosen_0;
  int local_rank_offset; /* its local rank, less its place among the requests */
  /* How many of its candidates it wants; 0 means one. If it has no more than that, it gets them
   * all, and in their order unless `may_reorder`. Otherwise the nearest comes first. */
  int device_count;
  bool may_reorder;
  int candidate_count;
  ru_device_candidate candidates[RU_MAX_CANDIDATES];
} ru_placement_request;

typedef struct {
  int ordinal;      /* the first of `ordinals`, or -1 for a rank that had no candidate */
  int device_count; /* less than it wanted if it had too few candidates */
  int ordinals[RU_MAX_RANK_DEVICES];
  int sharers;     /* ranks on the busiest of its devices, itself included */
  bool stays_on_0; /* the program chose other ranks' devices, so it must have chosen this one's */
  int busiest;     /* the most ranks on any device of the node */
  int on_small;    /* the node's ranks that had a choice, and still got a small device */
  bool lacks_topology; /* the plan was made without one, and so shares out no cores */
  ru_cpus cores;       /* empty if it wanted none, or none could be found */
} ru_assignment;
