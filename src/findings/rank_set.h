/* Any number of ranks in a fixed size: their count, and the first few ranges. */
#pragma once

#include "base/text.h"

enum { RU_RANK_RANGES = 6 };

typedef struct ru_rank_set {
  int count;
  int range_count;
  struct {
    int first, last;
  } ranges[RU_RANK_RANGES];
} ru_rank_set;

ru_rank_set ru_rank_set_of(int rank);

/* The rank must be above all that the set has. */
void ru_rank_set_add(ru_rank_set *set, int rank);

/* Every rank of lower must be below every rank of higher. */
ru_rank_set ru_rank_set_join(const ru_rank_set *lower, const ru_rank_set *higher);

/* "0-3,8", with ",..." if there are more. */
ru_text ru_rank_set_to_text(const ru_rank_set *set);
