/* The few kinds of hardware that a job's nodes have, in memory that does not grow with the job. */
#pragma once

#include "comm/comm.h"
#include "placement/site.h"

enum { RU_HARDWARE_KINDS = 8 };

typedef struct ru_hardware_kinds {
  ru_hardware kinds[RU_HARDWARE_KINDS]; /* by falling key; those with the lowest keys drop out */
  ru_hardware_view views[RU_HARDWARE_KINDS];
} ru_hardware_kinds;

/* Collective. One rank of each node has a layout; the others pass NULL. */
void ru_hardware_kinds_collect(ru_hardware_kinds *all, ru_group job, const ru_layout *layout);

/* NULL if the kind is not among them. */
const runup_hardware *ru_hardware_kinds_find(const ru_hardware_kinds *all, uint64_t key);
