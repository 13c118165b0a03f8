/* The best map from ranks to devices, given only the distances between them and how the devices
 * are grouped. */
#pragma once

#include <stdbool.h>

/* A rank counts towards the first limit once for each device that it gets. */
enum { RU_PLAN_MAX_RANKS = 4096, RU_PLAN_MAX_DEVICES = 256, RU_MATCH_LEVELS = 4 };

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
  int device_count;      /* that it wants; at least 1, and no more than its choices if it has any */
  const int *reluctance; /* for each of its choices, 0 to 16383; or NULL for none */
} ru_match_rank;

/* Devices that sit together, as those of a NUMA domain do. */
typedef struct {
  int parent; /* the group that holds this one, or -1 */
  int level;  /* below RU_MATCH_LEVELS */
  int room;   /* each rank in the group beyond this many adds RU_MATCH_OVERFLOW to the distance */
} ru_match_group;

enum { RU_MATCH_OVERFLOW = 16 };

typedef struct {
  int count;
  ru_match_group at[RU_MATCH_LEVELS * RU_PLAN_MAX_DEVICES];
  int group_of[RU_PLAN_MAX_DEVICES]; /* each device's innermost */
} ru_match_groups;

/* Gives each rank as many different devices as it wants. They follow each other in `chosen`, rank
 * by rank, as indices into the rank's choices, or as -1 if it has none.
 *
 * Of all maps it takes, in this order, the one with
 *   1. the fewest ranks on the busiest device,
 *   2. the least total distance,
 *   3. the most even loads (least sum of squares),
 *   4. the most even loads of the groups of level 0, then of level 1, and so on,
 *   5. the least total reluctance,
 *   6. the least squared departure from "local rank modulo count", which keeps ranks in order.
 *
 * `groups` may be NULL. Returns false past the limits above, or when memory runs out. */
bool ru_match(const ru_match_rank *ranks, int rank_count, const ru_match_groups *groups,
              int device_count, int *chosen);
