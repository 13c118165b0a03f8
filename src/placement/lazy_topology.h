/* The node's topology. It is slow to load, so only a rank that needs it does that. */
#pragma once

#include "base/topology.h"

typedef struct ru_lazy_topology {
  ru_topology *loaded;
  bool has_failed;
} ru_lazy_topology;

/* Loads it at the first call. NULL if it cannot be had. */
const ru_topology *ru_node_topology(ru_lazy_topology *topology);

/* The cause and the remedy for that case. */
#define RU_NO_TOPOLOGY                                                                             \
  (RUNUP_HAVE_HWLOC ? "hwloc could not read the node" : "this runup was built without hwloc")
#define RU_NO_TOPOLOGY_REMEDY                                                                      \
  (RUNUP_HAVE_HWLOC ? "See whether `lstopo` works there." : "Build with RUNUP_WITH_HWLOC=ON.")
