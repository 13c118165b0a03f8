/* Reads a node's topology. A build links hwloc.c, or no_hwloc.c, which always fails. */
#pragma once

#include "base/topology.h"

/* Whether a process on these CPUs may be nearer to one device than to another. It costs far less
 * than loading the topology. */
bool ru_topology_can_matter(const ru_cpus *cpus);

/* Reads this node, or the hwloc XML file at `path` if that is not NULL. On failure it returns NULL
 * and points `problem` at the cause. */
ru_topology *ru_topology_load(const char *path, const char **problem);

/* Accepts NULL. */
void ru_topology_free(ru_topology *topology);
