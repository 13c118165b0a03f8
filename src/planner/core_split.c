/* Ranks that want the same cores form a team. First each team takes up to an equal part of the pool
 * for each of its ranks, so that every rank gets something. Then the teams take the near cores that
 * are left. Last, each team's cores are cut into shares. */
#include "planner/core_split.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>

enum { NO_TEAM = -1 };

/* What is handed out whole: a core, or one CPU when cores are scarce. */
typedef struct {
  ru_cpus cpus;
  int first_cpu;
  int core, cache;
  int domain;   /* or the number of domains, if it is in none */
  bool is_near; /* to some rank's device */
  int team;
} unit;

/* A team has the number of its first rank, whose entry holds the counts. */
typedef struct {
  ru_cpus near;
  bool has_device;
  int first_alike; /* the first rank that wants the same cores */
  bool weighed;    /* in the search for the next team, for all the ranks like it */
  int team;
  int team_ranks, team_units;
  bool team_is_near;
} member;

typedef struct {
  const ru_topology *topology;
  const ru_cpus *next_to_devices; /* for each rank */
  member *ranks;
  int rank_count;
  unit *units;
  int unit_count;
  /* For each rank and domain, the distance of the CPUs that are not next to the rank's device, or 0
   * until it is needed. */
  int *distances;
  /* Of the team whose units are being cut: those units, where each of its caches starts among them,
   * and where each share does. The last two lists end with the number of units. */
  int *own, *cache_starts, *share_starts;
} splitting;

/* The nearest free units that a rank can have. */
typedef struct {
  int rank, distance, size;
} unit_set;

static int domain_of(const ru_topology *topology, int cpu) {
  int domain = 0;
  while (domain < topology->domain_count && !ru_cpus_has(&topology->domains[domain].cpus, cpu))
    domain++;
  return domain;
}

static int by_core(const void *a, const void *b) {
  const unit *first = a;
  const unit *second = b;
  return first->core != second->core ? first->core - second->core
                                     : first->first_cpu - second->first_cpu;
}

static void list_units(splitting *split, const ru_cpus *pool, bool whole_cores) {
  const ru_topology *topology = split->topology;
  ru_cpus near = {0};
  for (int rank = 0; rank < split->rank_count; rank++)
    ru_cpus_add_all(&near, &split->ranks[rank].near);
  unit *units = split->units;
  int cpu_count = 0;
  RU_EACH_CPU(cpu, pool) {
    units[cpu_count++] = (unit){.first_cpu = cpu,
                                .core = topology->core_of[cpu],
                                .cache = topology->cache_of[cpu],
                                .domain = domain_of(topology, cpu),
                                .is_near = ru_cpus_has(&near, cpu),
                                .team = NO_TEAM};
  }
  qsort(units, (size_t)cpu_count, sizeof *units, by_core);
  for (int i = 0; i < cpu_count; i++) {
    if (i == 0 || !whole_cores || units[i].core != units[split->unit_count - 1].core)
      units[split->unit_count++] = units[i];
    ru_cpus_add(&units[split->unit_count - 1].cpus, units[i].first_cpu);
  }
}

static int unit_distance(const splitting *split, int rank, const unit *candidate) {
  if (candidate->team != NO_TEAM)
    return INT_MAX;
  /* A rank without a device chooses last, and first of all what no other rank can use. */
  if (!split->ranks[rank].has_device)
    return candidate->is_near ? INT_MAX - 1 : INT_MAX - 2;
  const ru_cpus *next_to_device = &split->next_to_devices[rank];
  if (ru_cpus_has(next_to_device, candidate->first_cpu))
    return 0;
  int *known = &split->distances[(rank * (split->topology->domain_count + 1)) + candidate->domain];
  if (*known == 0)
    *known = ru_topology_least_distance(split->topology, &candidate->cpus, next_to_device);
  return *known;
}

static bool waiting(const splitting *split, int rank) {
  return split->ranks[rank].team == NO_TEAM;
}

static bool want_the_same(const splitting *split, int a, int b) {
  return ru_cpus_equal(&split->next_to_devices[a], &split->next_to_devices[b]);
}

static int find_first_alike(const splitting *split, int rank) {
  int first = 0;
  while (first < rank &&
         !(split->ranks[first].first_alike == first && want_the_same(split, first, rank)))
    first++;
  return first;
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
static unit_set next_to_take(splitting *split) {
  unit_set next = {-1, INT_MAX, 0};
  for (int rank = 0; rank < split->rank_count; rank++) {
    split->ranks[rank].weighed = false;
    member *first = &split->ranks[split->ranks[rank].first_alike];
    if (!waiting(split, rank) || first->weighed)
      continue;
    first->weighed = true;
    unit_set own = nearest_units(split, rank);
    if (own.distance < next.distance || (own.distance == next.distance && own.size < next.size))
      next = own;
  }
  return next;
}

static void give(splitting *split, int u, int team) {
  split->units[u].team = team;
  split->ranks[team].team_units++;
}

/* Other ranks that are next to some of the same CPUs, as one with GPUs on two packages may be. */
static int count_waiting_rivals(const splitting *split, int team) {
  int rivals = 0;
  for (int rank = 0; rank < split->rank_count; rank++)
    rivals += waiting(split, rank) &&
              ru_cpus_overlap(&split->next_to_devices[rank], &split->next_to_devices[team]);
  return rivals;
}

/* Makes a team of the waiting ranks that want these units, or of as many as there are units. */
static void form_team(splitting *split, unit_set next) {
  member *team = &split->ranks[next.rank];
  for (int rank = next.rank; rank < split->rank_count && team->team_ranks < next.size; rank++)
    if (waiting(split, rank) && split->ranks[rank].first_alike == team->first_alike) {
      split->ranks[rank].team = next.rank;
      team->team_ranks++;
    }
  int each = split->unit_count / split->rank_count;
  int rivals = next.distance == 0 ? count_waiting_rivals(split, next.rank) : 0;
  if (rivals > 0)
    each = MIN(each, MAX(1, next.size / (team->team_ranks + rivals)));
  for (int u = 0; u < split->unit_count && team->team_units < each * team->team_ranks; u++)
    if (unit_distance(split, next.rank, &split->units[u]) == next.distance) {
      give(split, u, next.rank);
      team->team_is_near = ru_cpus_has(&team->near, split->units[u].first_cpu);
    }
}

static bool is_poorer(const member *a, const member *b) {
  return a->team_units * b->team_ranks < b->team_units * a->team_ranks;
}

/* Of the teams that a free unit is near, the nearest and then the poorest. There may be none. */
static int heir_of(const splitting *split, const unit *left) {
  int heir = NO_TEAM;
  int least = INT_MAX;
  for (int team = 0; team < split->rank_count; team++) {
    const member *its = &split->ranks[team];
    if (!its->team_is_near || !ru_cpus_has(&its->near, left->first_cpu))
      continue;
    int distance = unit_distance(split, team, left);
    if (distance < least ||
        (heir != NO_TEAM && distance == least && is_poorer(its, &split->ranks[heir]))) {
      heir = team;
      least = distance;
    }
  }
  return heir;
}

/* What is left of one cache goes to one team. */
static void hand_out_the_rest(splitting *split) {
  const unit *previous = NULL;
  for (int u = 0; u < split->unit_count; u++) {
    const unit *left = &split->units[u];
    if (left->team != NO_TEAM)
      continue;
    int heir = heir_of(split, left);
    if (heir == NO_TEAM)
      continue;
    if (previous && previous->cache == left->cache &&
        unit_distance(split, previous->team, left) == unit_distance(split, heir, left))
      heir = previous->team;
    give(split, u, heir);
    previous = left;
  }
}

/* Where part `index` starts, of `parts` near-equal parts of `count` things. */
static int part_start(int index, int parts, int count) {
  return ((index * count) + parts - 1) / parts;
}

/* Gives each share whole caches, or each cache whole shares. Returns the smallest share's size. */
static int cut_at_caches(splitting *split, int caches, int shares) {
  const int *cache_starts = split->cache_starts;
  int *starts = split->share_starts;
  for (int share = 0; shares <= caches && share < shares; share++)
    starts[share] = cache_starts[part_start(share, shares, caches)];
  for (int cache = 0; shares > caches && cache < caches; cache++) {
    int first = part_start(cache, caches, shares);
    int inside = part_start(cache + 1, caches, shares) - first;
    int size = cache_starts[cache + 1] - cache_starts[cache];
    for (int i = 0; i < inside; i++)
      starts[first + i] = cache_starts[cache] + part_start(i, inside, size);
  }
  starts[shares] = cache_starts[caches];
  int smallest = INT_MAX;
  for (int share = 0; share < shares; share++)
    smallest = MIN(smallest, starts[share + 1] - starts[share]);
  return smallest;
}

static void cut_into_shares(splitting *split, int team, ru_cpus *shares) {
  int count = 0;
  int caches = 0;
  for (int u = 0; u < split->unit_count; u++) {
    if (split->units[u].team != team)
      continue;
    if (count == 0 || split->units[u].cache != split->units[split->own[count - 1]].cache)
      split->cache_starts[caches++] = count;
    split->own[count++] = u;
  }
  split->cache_starts[caches] = count;
  /* A job waits for its slowest rank, so caches may cost it at most a quarter of its cores. */
  int ranks = split->ranks[team].team_ranks;
  if (4 * cut_at_caches(split, caches, ranks) < 3 * (count / ranks))
    for (int share = 0; share < ranks; share++)
      split->share_starts[share] = part_start(share, ranks, count);

  for (int rank = team, share = 0; rank < split->rank_count; rank++) {
    if (split->ranks[rank].team != team)
      continue;
    shares[rank] = (ru_cpus){0};
    for (int i = split->share_starts[share]; i < split->share_starts[share + 1]; i++)
      ru_cpus_add_all(&shares[rank], &split->units[split->own[i]].cpus);
    share++;
  }
}

static void share_out(splitting *split, const ru_cpus *pool, ru_cpus *shares) {
  for (int rank = 0; rank < split->rank_count; rank++) {
    split->ranks[rank].team = NO_TEAM;
    split->ranks[rank].first_alike = find_first_alike(split, rank);
    split->ranks[rank].has_device = ru_cpus_count(&split->next_to_devices[rank]) > 0;
    split->ranks[rank].near = ru_topology_near_cpus(split->topology, &split->next_to_devices[rank]);
  }
  list_units(split, pool, ru_has_core_for_each(split->topology, pool, split->rank_count));
  for (unit_set next = next_to_take(split); next.rank >= 0; next = next_to_take(split))
    form_team(split, next);
  hand_out_the_rest(split);
  for (int team = 0; team < split->rank_count; team++)
    if (split->ranks[team].team_ranks > 0)
      cut_into_shares(split, team, shares);
}

bool ru_has_core_for_each(const ru_topology *topology, const ru_cpus *pool, int rank_count) {
  ru_cpus cores = ru_topology_cores(topology, pool);
  return ru_cpus_count(&cores) >= rank_count;
}

bool ru_split_cpus(const ru_topology *topology, const ru_cpus *pool, const ru_cpus *next_to_devices,
                   int rank_count, ru_cpus *shares) {
  ru_cpus known = ru_cpus_common(pool, &topology->cpus);
  int cpu_count = ru_cpus_count(&known);
  if (rank_count < 1 || cpu_count < rank_count)
    return false;
  size_t room = (size_t)cpu_count + 1;
  size_t pairs = (size_t)rank_count * ((size_t)topology->domain_count + 1);
  splitting split = {.topology = topology,
                     .next_to_devices = next_to_devices,
                     .ranks = calloc((size_t)rank_count, sizeof *split.ranks),
                     .rank_count = rank_count,
                     .units = calloc(room, sizeof *split.units),
                     .distances = calloc(pairs, sizeof *split.distances),
                     .own = calloc(room, sizeof *split.own),
                     .cache_starts = calloc(room, sizeof *split.cache_starts),
                     .share_starts = calloc(room, sizeof *split.share_starts)};
  bool has_memory = split.ranks && split.units && split.distances && split.own &&
                    split.cache_starts && split.share_starts;
  if (has_memory)
    share_out(&split, &known, shares);
  free(split.ranks);
  free(split.units);
  free(split.distances);
  free(split.own);
  free(split.cache_starts);
  free(split.share_starts);
  return has_memory;
}
