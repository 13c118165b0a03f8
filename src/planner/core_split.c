#include "planner/core_split.h"

#include <limits.h>
#include <stdlib.h>

/* What is handed out whole: a core, or one CPU when cores are scarce. */
typedef struct {
  ru_cpus cpus;
  int first_cpu;
  bool taken;
} unit;

typedef struct {
  const ru_topology *topology;
  const ru_pci_device *const *gpus;
  ru_cpus *shares;
  int rank_count;
  unit *units;
  int unit_count;
} splitting;

/* The nearest free units that a rank can have. */
typedef struct {
  int rank, distance, size;
} unit_set;

static void list_units(splitting *split, const ru_cpus *pool, bool whole_cores) {
  for (int core = 0; core < split->topology->core_count; core++) {
    unit *current = NULL;
    RU_EACH_CPU(cpu, pool) {
      if (split->topology->core_of[cpu] != core)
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
  return ru_topology_cpu_distance(split->topology, candidate->first_cpu, split->gpus[rank]);
}

static bool waiting(const splitting *split, int rank) {
  return ru_cpus_count(&split->shares[rank]) == 0;
}

static bool want_the_same(const splitting *split, int a, int b) {
  const ru_pci_device *first = split->gpus[a];
  const ru_pci_device *second = split->gpus[b];
  return first == second || (first && second && ru_cpus_equal(&first->cpus, &second->cpus));
}

static unit_set nearest_units(const splitting *split, int rank) {
  unit_set best = {rank, INT_MAX, 0};
  for (int u = 0; u < split->unit_count; u++) {
    int distance = unit_distance(split, rank, &split->units[u]);
    if (distance < best.distance)
      best = (unit_set){rank, distance, 0};
    best.size += distance == best.distance;
  }
  return best;
}

/* Nearest first, and among those the rank with the least to choose from. */
static unit_set next_to_divide(const splitting *split) {
  unit_set next = {-1, INT_MAX, 0};
  for (int rank = 0; rank < split->rank_count; rank++) {
    if (!waiting(split, rank) || (next.rank >= 0 && want_the_same(split, rank, next.rank)))
      continue;
    unit_set own = nearest_units(split, rank);
    if (own.distance < next.distance || (own.distance == next.distance && own.size < next.size))
      next = own;
  }
  return next;
}

/* Divides these units among the waiting ranks that want them. Each gets neighbouring ones. */
static void divide(splitting *split, unit_set next) {
  int sharers = 0;
  for (int rank = next.rank; rank < split->rank_count; rank++)
    sharers += waiting(split, rank) && want_the_same(split, rank, next.rank);
  int equal_part = split->unit_count / split->rank_count;
  int each = sharers > 0 && next.size > sharers ? next.size / sharers : 1;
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

bool ru_split_cpus(const ru_topology *topology, const ru_cpus *pool,
                   const ru_pci_device *const *gpus, int rank_count, ru_cpus *shares) {
  ru_cpus known = ru_cpus_common(pool, &topology->cpus);
  int cpu_count = ru_cpus_count(&known);
  if (rank_count < 1 || cpu_count < rank_count)
    return false;
  splitting split = {
      .topology = topology, .gpus = gpus, .shares = shares, .rank_count = rank_count};
  split.units = calloc((size_t)cpu_count, sizeof *split.units);
  if (!split.units)
    return false;
  ru_cpus cores = ru_topology_cores(topology, &known);
  list_units(&split, &known, ru_cpus_count(&cores) >= rank_count);

  for (int rank = 0; rank < rank_count; rank++)
    shares[rank] = (ru_cpus){0};
  for (unit_set next = next_to_divide(&split); next.rank >= 0; next = next_to_divide(&split))
    divide(&split, next);
  free(split.units);
  return true;
}
