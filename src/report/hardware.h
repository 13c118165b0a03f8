/* A node's hardware as public structs, and the few kinds of it that a job's nodes have. The kinds
 * take a fixed amount of memory, however large the job. */
#pragma once

#include "planner/locality.h"

#include <runup/runup.h>

typedef struct ru_part_views {
  runup_part parts[RU_REPORTED_PARTS];
  const runup_part *list[RU_REPORTED_PARTS + 1];
} ru_part_views;

typedef struct ru_hardware_view {
  runup_hardware hardware;
  runup_domain domains[RU_REPORTED_DOMAINS];
  const runup_domain *domain_list[RU_REPORTED_DOMAINS + 1];
  ru_part_views gpus, cards;
} ru_hardware_view;

enum { RU_HARDWARE_KINDS = 8 };

typedef struct ru_hardware_kinds {
  ru_hardware kinds[RU_HARDWARE_KINDS]; /* by falling key; those with the lowest keys drop out */
  ru_hardware_view views[RU_HARDWARE_KINDS];
} ru_hardware_kinds;

/* An ru_merge_fn for `kinds`. */
void ru_merge_hardware_kinds(const void *lower, void *higher, size_t bytes);

/* Fills `views` from `kinds`. */
void ru_hardware_kinds_view(ru_hardware_kinds *all);

/* NULL if the kind is not among them. */
const runup_hardware *ru_hardware_kinds_find(const ru_hardware_kinds *all, uint64_t key);
