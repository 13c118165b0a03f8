#include "network/census.h"

#include <string.h>
#include <sys/param.h>

bool ru_traits_match(const ru_trait *a, const ru_trait *b) {
  if (a->amount == 0 || b->amount == 0)
    return strcmp(a->text, b->text) == 0;
  return MIN(a->amount, b->amount) > 0.97 * MAX(a->amount, b->amount);
}

/* This is the summary of Misra and Gries: a value that finds no place takes as much from every
 * count as it can, which frees a place or uses the value up. */
static void add(ru_census *census, ru_census_entry added) {
  ru_census_entry *entries = census->entries;
  int least = added.nodes;
  for (int i = 0; i < RU_CENSUS_ENTRIES; i++) {
    if (entries[i].nodes == 0) {
      entries[i] = added;
      return;
    }
    if (ru_traits_match(&entries[i].trait, &added.trait)) {
      entries[i].nodes += added.nodes;
      return;
    }
    least = MIN(least, entries[i].nodes);
  }
  int kept = 0;
  for (int i = 0; i < RU_CENSUS_ENTRIES; i++)
    if ((entries[i].nodes -= least) > 0)
      entries[kept++] = entries[i];
  /* One value always stays, or nodes that all differ would have nothing to differ from. */
  added.nodes = MAX(added.nodes - least, kept == 0);
  if (added.nodes > 0)
    entries[kept++] = added;
  census->may_be_low = true;
  while (kept < RU_CENSUS_ENTRIES)
    entries[kept++].nodes = 0;
}

void ru_merge_censuses(const void *lower, void *higher, size_t bytes) {
  for (size_t at = 0; at < bytes / sizeof(ru_census); at++) {
    ru_census merged = ((const ru_census *)lower)[at];
    ru_census *later = (ru_census *)higher + at;
    merged.may_be_low |= later->may_be_low;
    for (int i = 0; i < RU_CENSUS_ENTRIES && later->entries[i].nodes > 0; i++)
      add(&merged, later->entries[i]);
    *later = merged;
  }
}

const ru_census_entry *ru_census_commonest(const ru_census *census) {
  const ru_census_entry *commonest = census->entries;
  for (const ru_census_entry *each = commonest; each < census->entries + RU_CENSUS_ENTRIES; each++)
    if (each->nodes > commonest->nodes ||
        (each->nodes == commonest->nodes && each->trait.amount > commonest->trait.amount))
      commonest = each;
  return commonest;
}

int ru_census_count(const ru_census *census, const ru_trait *trait) {
  for (int i = 0; i < RU_CENSUS_ENTRIES && census->entries[i].nodes > 0; i++)
    if (ru_traits_match(&census->entries[i].trait, trait))
      return census->entries[i].nodes;
  return 0;
}
