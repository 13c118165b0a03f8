/* Which kinds of call may go direct, from the outcomes of a check. */
#include "check/run.h"

#include "check/routes.h"

_Static_assert((int)RU_PATH_SELF == (int)RUNUP_ROUTE_SELF &&
                   (int)RU_PATH_ON_NODE == (int)RUNUP_ROUTE_ON_NODE &&
                   (int)RU_PATH_BETWEEN_NODES == (int)RUNUP_ROUTE_BETWEEN_NODES,
               "a route is also the number of its point-to-point path");

static unsigned paths_with(const ru_outcome *outcomes, int count, runup_verdict verdict) {
  unsigned paths = 0;
  for (int path = 0; path < count; path++)
    paths |= (unsigned)(outcomes[path].verdict == verdict) << path;
  return paths;
}

/* The point-to-point paths that the check's ranks do not have, or that the program has waived. */
static unsigned absent_paths(const ru_run *run) {
  const ru_check_input *in = run->session.in;
  unsigned paths = run->config.waive_self && in->gpu_ranks.size > 1 ? RU_PATH_BIT(SELF) : 0;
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

ru_staging_plan ru_plan_staging(const ru_run *run) {
  const ru_check_results *results = &run->results;
  const ru_outcome *plain = results->outcomes[RUNUP_MEMORY_PLAIN];
  unsigned absent = absent_paths(run);
  unsigned passed = paths_with(plain, RU_PATH_COUNT, RUNUP_WORKS) |
                    paths_with(run->for_staging, RU_ALL_PATH_COUNT, RUNUP_WORKS);
  ru_staging_plan plan = {.unable = paths_with(plain, RU_PATH_COUNT, RUNUP_BROKEN) |
                                    paths_with(run->for_staging, RU_ALL_PATH_COUNT, RUNUP_BROKEN)};
  /* The program may reach ranks outside the check, by a route that the check did not have. */
  bool may_use_absent = !run->session.in->is_whole_world && (absent & ~RU_PATH_BIT(SELF));
  if (!may_use_absent && !fails_by_size(plain) && passed) {
    plan.direct = passed | absent | (absent & RU_PATH_BIT(SELF)) << RU_PATH_MIXED_SELF;
    plan.direct |= passed & RU_DERIVED_PATHS ? absent << RU_PATH_DERIVED_SELF : 0;
  }

  bool pool_is_proven = false;
  unsigned pool_fails = 0;
  for (runup_memory memory = RUNUP_MEMORY_PROGRAM; (int)memory < RU_MEMORY_KINDS; memory++) {
    unsigned works = paths_with(results->outcomes[memory], RU_PATH_COUNT, RUNUP_WORKS) | absent;
    unsigned fails = paths_with(results->outcomes[memory], RU_PATH_COUNT, RUNUP_BROKEN);
    bool is_proven = (works & RU_P2P_PATHS) == RU_P2P_PATHS;
    if (run->classes[memory] == RU_LOOKS_POOLED) {
      pool_is_proven = pool_is_proven || is_proven;
      pool_fails |= fails;
    } else if (run->classes[memory] == RU_LOOKS_PLAIN) {
      /* Staging cannot tell this memory from plain memory, so both go by the worse result. */
      bool is_programs = memory == results->program_memory;
      if ((fails & RU_P2P_PATHS) || (is_programs && !is_proven))
        plan.direct = 0;
      plan.direct =
          (plan.direct | (is_programs && is_proven ? works & RU_ONE_SIDED_PATHS : 0)) & ~fails;
      plan.unable |= is_programs ? fails : 0;
    }
  }
  if (pool_is_proven && !(pool_fails & RU_P2P_PATHS))
    plan.direct_for_pool = plan.direct & ~pool_fails;
  else if (!pool_fails)
    plan.flags = RU_PLAN_NOTES_POOL;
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
    if ((plan.direct & kinds[i].paths) != kinds[i].paths)
      RU_APPEND(list, "%s%s", count++ ? ", " : "", kinds[i].name);
  ru_append(text, capacity, "%s", count == RU_COUNT(kinds) ? "every call" : list);
  return count > 0;
}
