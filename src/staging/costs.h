/* What staging has cost this process, for each MPI function. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct ru_cost {
  int64_t buffers, bytes; /* of the data that was copied, in either direction */
  int64_t rows, waits;
  double seconds, waiting; /* the second is a part of the first */
} ru_cost;

/* A function has two of these, so that a few large buffers do not hide many small ones. */
typedef struct ru_call_cost {
  const char *call;
  bool is_small; /* a copy's fixed costs outweigh its bytes */
  ru_cost cost;
} ru_call_cost;

/* A clock that is quick to read, and ticks every few milliseconds. A short call sees a whole tick
 * or none, and over many calls that adds up to their time. */
double ru_costs_clock(void);
void ru_costs_use_exact_clock(void);

/* `call` is a literal. */
void ru_costs_add(const char *call, ru_cost cost);

ru_cost ru_costs_total(void);

/* For the end of the job. The dearest comes first, and the last has no call. */
const ru_call_cost *ru_costs_sorted(void);
