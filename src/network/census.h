/* What most nodes of a job have, found in one reduction of a fixed size. */
#pragma once

#include "base/system.h"

/* One thing that a node has, such as its driver. It holds no pointer, so that ranks can send it. */
typedef struct ru_trait {
  char text[160]; /* "" if the node does not know */
  double amount;  /* if it is not 0, it is compared in place of the text */
} ru_trait;

/* Amounts may be 3% apart, since like nodes and like GPUs report slightly different memory. */
bool ru_traits_match(const ru_trait *a, const ru_trait *b);

typedef struct ru_census_entry {
  ru_trait trait;
  int nodes;
  /* Of the first node that has it. */
  char host[RU_HOST_NAME_SIZE];
  int ranks; /* with a GPU */
} ru_census_entry;

/* The counts are exact for up to so many different values. With more, they may be too low, but a
 * value that most nodes have still comes out as the commonest. */
enum { RU_CENSUS_ENTRIES = 4 };

typedef struct ru_census {
  ru_census_entry entries[RU_CENSUS_ENTRIES]; /* those in use come first */
  bool may_be_low;
} ru_census;

/* An ru_merge_fn for an array of them. */
void ru_merge_censuses(const void *lower, void *higher, size_t bytes);

/* The most common value. Of equally common ones the larger amount wins, and then the earlier node.
 */
const ru_census_entry *ru_census_commonest(const ru_census *census);

/* How many nodes are known to have this value. */
int ru_census_count(const ru_census *census, const ru_trait *trait);
