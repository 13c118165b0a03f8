#include "check/staging_decision.h"

#include "check/trials/routes.h"

static unsigned paths_with(const ru_outcome *outcomes, int count, runup_verdict verdict) {
  unsigned paths = 0;
  for (int path = 0; path < count; path++)
    paths |= (unsigned)(outcomes[path].verdict == verdict) << path;
  return paths;
}

/* The point-to-point paths that the check's ranks do not have, or that the program has waived. */
static unsigned absent_paths(const ru_run *run) {
  const ru_check_input *in = run->session.in;
  unsigned paths = run->config.waive_self ? RU_PATH_BIT(SELF) : 0;
  for (int path = 0; ru_is_p2p(path); path++)
    paths |= (unsigned)!ru_route_exists(in->node, ru_paths[path].route) << path;
  return paths;
}

/* Collectives are made of messages of any size, and their own trials have only two sizes. So they
 * prove nothing once a message has failed where a smaller one has worked. */
static bool fails_by_size(const ru_outcome *outcomes) {
  enum { SMALLEST_BYTES = 8 };
  for (int path = 0; ru_is_p2p(path); path++)
    if (outcomes[path].verdict == RUNUP_BROKEN && outcomes[path].bytes > SMALLEST_BYTES)
      return true;
  return false;
}

/* An MPI that carries no message to another rank cannot carry one-sided calls either, unless those
 * have passed. */
static unsigned unable_paths(const ru_outcome *outcomes) {
  unsigned works = paths_with(outcomes, RU_PATH_COUNT, RUNUP_WORKS);
  unsigned fails = paths_with(outcomes, RU_PATH_COUNT, RUNUP_BROKEN);
  bool carries_some = (works & RU_P2P_PATHS & ~RU_PATH_BIT(SELF)) || fails_by_size(outcomes);
  return fails | ((fails & RU_P2P_PATHS) && !carries_some ? RU_ONE_SIDED_PATHS & ~works : 0);
}

/* The paths of one kind of memory. */
typedef struct verdicts {
  unsigned direct, unable;
} verdicts;

static verdicts judge_plain_memory(const ru_run *run, unsigned absent) {
  const ru_outcome *plain = run->results.outcomes[RUNUP_MEMORY_PLAIN];
  unsigned passed = paths_with(plain, RU_PATH_COUNT, RUNUP_WORKS) |
                    paths_with(run->for_staging, RU_ALL_PATH_COUNT, RUNUP_WORKS);
  verdicts found = {.unable = unable_paths(plain)};
  if (run->results.policies[RUNUP_MEMORY_PLAIN] == RU_UNSUPPORTED && run->plain_is_closed)
    found.unable = RU_P2P_PATHS | RU_ONE_SIDED_PATHS;
  /* The program may reach ranks outside the check, by a route that the check did not have. */
  bool may_use_absent = !run->session.in->is_whole_world && (absent & ~RU_PATH_BIT(SELF));
  if (!may_use_absent && !fails_by_size(plain) && passed) {
    found.direct = passed | absent | (absent & RU_PATH_BIT(SELF)) << RU_PATH_MIXED_SELF;
    found.direct |= passed & RU_DERIVED_PATHS ? absent << RU_PATH_DERIVED_SELF : 0;
  }
  return found;
}

ru_staging_plan ru_plan_staging(const ru_run *run) {
  const ru_check_results *results = &run->results;
  unsigned absent = absent_paths(run);
  verdicts plain = judge_plain_memory(run, absent);
  ru_staging_plan plan = {.lacks_a_route = absent & ~RU_PATH_BIT(SELF)};
  bool pool_is_proven = false;
  unsigned failed[RU_POINTER_KINDS] = {0};
  for (runup_memory memory = RUNUP_MEMORY_PROGRAM; (int)memory < RU_MEMORY_KINDS; memory++) {
    ru_memory_kind kind = run->kinds[memory];
    unsigned passed = paths_with(results->outcomes[memory], RU_PATH_COUNT, RUNUP_WORKS);
    unsigned fails = paths_with(results->outcomes[memory], RU_PATH_COUNT, RUNUP_BROKEN);
    bool is_proven = ((passed | absent) & RU_P2P_PATHS) == RU_P2P_PATHS;
    failed[kind] |= fails;
    plan.unable[kind] |= unable_paths(results->outcomes[memory]);
    pool_is_proven = pool_is_proven || (kind == RU_POOL_MEMORY && is_proven);
    /* Staging cannot tell the program's memory from plain memory, so both go by the worse result.
     */
    if (kind == RU_PLAIN_MEMORY && memory == results->program_memory)
      plain.direct = is_proven ? plain.direct | (passed & RU_ONE_SIDED_PATHS) : 0;
  }
  unsigned direct =
      failed[RU_PLAIN_MEMORY] & RU_P2P_PATHS ? 0 : plain.direct & ~failed[RU_PLAIN_MEMORY];
  if (run->session.in->settings->hook_is_off)
    direct = 0;
  plan.direct[RU_PLAIN_MEMORY] = direct;
  if (pool_is_proven && !(failed[RU_POOL_MEMORY] & RU_P2P_PATHS))
    plan.direct[RU_POOL_MEMORY] = direct & ~failed[RU_POOL_MEMORY];
  /* An MPI that carries device messages takes managed memory for device memory, faults and all. */
  if ((direct & ~failed[RU_MANAGED_MEMORY] & RU_P2P_PATHS) == RU_P2P_PATHS)
    plan.direct[RU_MANAGED_MEMORY] = direct & ~failed[RU_MANAGED_MEMORY];
  plan.unable[RU_PLAIN_MEMORY] |= plain.unable;
  plan.unable[RU_POOL_MEMORY] |= plain.unable;
  plan.unable[RU_MAPPED_MEMORY] |= plain.unable;
  plan.pool_is_untried = !pool_is_proven && !failed[RU_POOL_MEMORY];
  return plan;
}

bool ru_append_staged_calls(ru_staging_plan plan, char *text, size_t capacity) {
  static const struct {
    unsigned paths;
    const char *name;
  } kinds[] = {
      {RU_P2P_PATHS, "point-to-point messages"},
      {RU_PATH_BIT(MIXED_SELF), "messages that may be from a rank to itself"},
      {RU_DERIVED_PATHS, "derived datatypes"},
      {RU_PATH_BIT(PACK), "packing"},
      {RU_PATH_BIT(BCAST) | RU_PATH_BIT(ALLTOALL), "collectives that move data"},
      {RU_PATH_BIT(ALLTOALL_IN_PLACE), "MPI_Alltoall in place"},
      {RU_PATH_BIT(IBCAST) | RU_PATH_BIT(IALLTOALL), "nonblocking collectives that move data"},
      {RU_PATH_BIT(ALLREDUCE), "MPI_Allreduce"},
      {RU_PATH_BIT(REDUCE), "MPI_Reduce"},
      {RU_PATH_BIT(ALLREDUCE_IN_PLACE), "reductions in place"},
      {RU_PATH_BIT(SCAN), "scans"},
      {RU_PATH_BIT(REDUCE_SCATTER), "MPI_Reduce_scatter"},
      {RU_PATH_BIT(REDUCE_SCATTER_BLOCK), "MPI_Reduce_scatter_block"},
      {RU_PATH_BIT(IALLREDUCE) | RU_PATH_BIT(IREDUCE), "nonblocking reductions"}};
  char list[RU_SENTENCES_SIZE] = "";
  int count = 0;
  for (int i = 0; i < RU_COUNT(kinds); i++)
    if ((plan.direct[RU_PLAIN_MEMORY] & kinds[i].paths) != kinds[i].paths)
      RU_APPEND(list, "%s%s", count++ ? ", " : "", kinds[i].name);
  ru_append(text, capacity, "%s", count == RU_COUNT(kinds) ? "every call" : list);
  return count > 0;
}
