#include "findings/rank_set.h"

static bool is_cut(const ru_rank_set *set) {
  int listed = 0;
  for (int i = 0; i < set->range_count; i++)
    listed += set->ranges[i].last - set->ranges[i].first + 1;
  return listed < set->count;
}

ru_rank_set ru_rank_set_of(int rank) {
  return (ru_rank_set){.count = 1, .range_count = 1, .ranges = {{rank, rank}}};
}

ru_rank_set ru_rank_set_join(const ru_rank_set *lower, const ru_rank_set *higher) {
  ru_rank_set joined = *lower;
  joined.count += higher->count;
  if (is_cut(lower))
    return joined;
  for (int i = 0; i < higher->range_count; i++) {
    int last = joined.range_count - 1;
    if (last >= 0 && joined.ranges[last].last + 1 == higher->ranges[i].first)
      joined.ranges[last].last = higher->ranges[i].last;
    else if (joined.range_count < RU_RANK_RANGES)
      joined.ranges[joined.range_count++] = higher->ranges[i];
  }
  return joined;
}

void ru_rank_set_add(ru_rank_set *set, int rank) {
  ru_rank_set one = ru_rank_set_of(rank);
  *set = ru_rank_set_join(set, &one);
}

ru_text ru_rank_set_to_text(const ru_rank_set *set) {
  ru_text list = {""};
  for (int i = 0; i < set->range_count; i++) {
    RU_APPEND(list.text, "%s%d", i ? "," : "", set->ranges[i].first);
    if (set->ranges[i].last > set->ranges[i].first)
      RU_APPEND(list.text, "-%d", set->ranges[i].last);
  }
  if (is_cut(set))
    RU_APPEND(list.text, ",...");
  return list;
}
