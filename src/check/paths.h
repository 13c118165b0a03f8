/* A path is an operation on a route. */
#pragma once

#include <runup/runup.h>

enum {
  /* A route is also the number of its point-to-point path. */
  RU_PATH_SELF = RUNUP_ROUTE_SELF,
  RU_PATH_ON_NODE = RUNUP_ROUTE_ON_NODE,
  RU_PATH_BETWEEN_NODES = RUNUP_ROUTE_BETWEEN_NODES,
  RU_PATH_ALLREDUCE,
  RU_PATH_BCAST,
  RU_PATH_ALLTOALL,
  RU_PATH_IALLREDUCE,
  RU_PATH_IREDUCE,
  RU_PATH_IBCAST,
  RU_PATH_PUT,
  RU_PATH_GET,
  RU_PATH_COUNT,

  /* These are tried only for staging, and are in no public result. */
  RU_PATH_REDUCE = RU_PATH_COUNT,
  RU_PATH_ALLREDUCE_IN_PLACE,
  RU_PATH_SCAN,
  RU_PATH_REDUCE_SCATTER,
  RU_PATH_REDUCE_SCATTER_BLOCK,
  RU_PATH_ALLTOALL_IN_PLACE,
  RU_PATH_IALLTOALL,
  RU_PATH_DERIVED_SELF,
  RU_PATH_DERIVED_ON_NODE,
  RU_PATH_DERIVED_BETWEEN_NODES,
  RU_PATH_PACK,
  /* A message between host and device memory. The check does not try it between ranks: there Open
   * MPI first has the kernel copy it, which fails harmlessly on device memory but would land in the
   * decoy. */
  RU_PATH_MIXED_SELF,

  /* Only doctor tries those between ranks, with no decoy. */
  RU_PATH_TO_DEVICE_ON_NODE,
  RU_PATH_TO_HOST_ON_NODE,
  RU_PATH_TO_DEVICE_BETWEEN_NODES,
  RU_PATH_TO_HOST_BETWEEN_NODES,
  RU_ALL_PATH_COUNT
};

/* Sets of paths, with a bit for each. */
#define RU_PATH_BIT(name) (1U << RU_PATH_##name)
#define RU_P2P_PATHS (RU_PATH_BIT(SELF) | RU_PATH_BIT(ON_NODE) | RU_PATH_BIT(BETWEEN_NODES))
#define RU_DERIVED_PATHS (RU_P2P_PATHS << RU_PATH_DERIVED_SELF)
#define RU_ONE_SIDED_PATHS (RU_PATH_BIT(PUT) | RU_PATH_BIT(GET))

/* It stands for the calls that have no trial, and so never passes. */
#define RU_NEVER_TRIED (1U << 31)
