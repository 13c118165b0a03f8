#include "placement/split.h"

#include <limits.h>
#include <stdlib.h>

/* What is handed out whole: a core, or one CPU when cores are scarce. */
typedef struct {
  ru_cpus cpus;
  int first_cpu;
  bool taken;
} unit;

typedef struct {
  const ru_layout *layout;
  const ru_part *const *gpus;
  ru_cpus *shares;
  int rank_count;
  unit *units;
  int unit_count;
} splitting;

/* The nearest free units that a rank can have. */
typedef struct {
  int rank, distance, size;
} offer;

static void list_units(splitting *split, const ru_cpus *pool, bool whole_cores) {
  for (int core = 0; core < split->layout->core_count; core++) {
    unit *current = NULL;
    RU_EACH_CPU(cpu, pool) {
      if (split->layout->core_of[cpu] != core)
        continue;
      if (!current || !whole_cores) {
        current = &split->units[split->unit_count++];
        current->first_cpu = cpu;
      }
      ru_cpus_add(&current->cpus, cpu);
    }
  }
}

static int unit_distance(const splitting *split, int rank, const unit *candidate) {
  if (candidate->taken)
    return INT_MAX;
  if (!split->gpus[rank])
    return INT_MAX - 1; /* any core will do, so it chooses last */
  return ru_layout_cpu_distance(split->layout, candidate->first_cpu, split->gpus[rank]);
}

static bool waiting(const splitting *split, int rank) {
  return ru_cpus_next(&split->shares[rank], -1) < 0;
}

static bool want_the_same(const splitting *split, int a, int b) {
  const ru_part *first = split->gpus[a];
  const ru_part *second = split->gpus[b];
  return first == second || (first && second && ru_cpus_equal(&first->cpus, &second->cpus));
}

static offer offer_for(const splitting *split, int rank) {
  offer best = {rank, INT_MAX, 0};
  for (int u = 0; u < split->unit_count; u++) {
    int distance = unit_distance(split, rank, &split->units[u]);
    if (distance < best.distance)
      best = (offer){rank, distance, 0};
    best.size += distance == best.distance;
  }
  return best;
}

/* Nearest first, and among those the rank with the least to choose from. */
static offer next_offer(const splitting *split) {
  offer next = {-1, INT_MAX, 0};
  for (int rank = 0; rank < split->rank_count; rank++) {
    if (!waiting(split, rank) || (next.rank >= 0 && want_the_same(split, rank, next.rank)))
      continue;
    offer own = offer_for(split, rank);
    if (own.distance < next.distance || (own.distance == next.distance && own.size < next.size))
      next = own;
  }
  return next;
}

/* Divides an offer, in runs of neighbouring units, among the waiting ranks that want the same. */
static void serve(splitting *split, offer next) {
  int rivals = 0;
  for (int rank = next.rank; rank < split->rank_count; rank++)
    rivals += waiting(split, rank) && want_the_same(split, rank, next.rank);
  int equal_part = split->unit_count / split->rank_count;
  int each = rivals > 0 && next.size > rivals ? next.size / rivals : 1;
  if (each > equal_part)
    each = equal_part;

  int u = 0;
  for (int rank = next.rank; rank < split->rank_count; rank++) {
    if (!waiting(split, rank) || !want_the_same(split, rank, next.rank))
      continue;
    for (int given = 0; given < each && u < split->unit_count; u++) {
      if (unit_distance(split, rank, &split->units[u]) != next.distance)
        continue;
      split->units[u].taken = true;
      ru_cpus_add_all(&split->shares[rank], &split->units[u].cpus);
      given++;
    }
  }
}

bool ru_split_cpus(const ru_layout *layout, const ru_cpus *pool, const ru_part *const *gpus,
                   int rank_count, ru_cpus *shares) {
  ru_cpus known = ru_cpus_common(pool, &layout->cpus);
  int cpu_count = ru_cpus_count(&known);
  if (rank_count < 1 || cpu_count < rank_count)
    return false;
  splitting split = {.layout = layout, .gpus = gpus, .shares = shares, .rank_count = rank_count};
  split.units = calloc((size_t)cpu_count, sizeof *split.units);
  if (!split.units)
    return false;
  ru_cpus cores = ru_layout_cores(layout, &known);
  list_units(&split, &known, ru_cpus_count(&cores) >= rank_count);

  for (int rank = 0; rank < rank_count; rank++)
    shares[rank] = (ru_cpus){{0}};
  for (offer next = next_offer(&split); next.rank >= 0; next = next_offer(&split))
    serve(&split, next);
  free(split.units);
  return true;
}
