/* The best map from ranks to devices, given only the distances between them. */
#pragma once

#include <stdbool.h>

enum { RU_PLAN_MAX_RANKS = 4096, RU_PLAN_MAX_DEVICES = 256 };

typedef struct {
  int device;   /* the node's number for it, the same for every rank that sees it */
  int distance; /* from this rank's CPUs; 0 to 16383 */
} ru_match_choice;

/* The devices open to one rank, in the rank's own order. A rank that is already fixed to a device
 * has one choice, and a rank that wants none has none. */
typedef struct {
  const ru_match_choice *choices;
  int choice_count;
  int local_rank_offset; /* where only some of a node's ranks are planned; else 0 */
} ru_match_rank;

/* Sets chosen[r] to an index into the choices of local rank r, or to -1 if it has none.
 *
 * Of all maps it takes, in this order, the one with
 *   1. the fewest ranks on the busiest device,
 *   2. the least total distance,
 *   3. the most even loads (least sum of squares),
 *   4. the least squared departure from "local rank modulo count", which keeps ranks in order.
 *
 * Returns false past the limits above, or when memory runs out. */
bool ru_match_ranks(const ru_match_rank *ranks, int rank_count, int device_count, int *chosen);
