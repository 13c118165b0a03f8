/* Reads a node's layout. One back end is linked: hwloc, or flat, which knows none. */
#pragma once

#include "placement/layout.h"

/* Whether a process on these CPUs may be nearer to one device than to another. It costs far less
 * than a load. */
bool ru_topology_can_matter(const ru_cpus *cpus);

/* Reads this node, or the hwloc XML file at `path` if that is not NULL. On failure it returns NULL
 * and points `problem` at the cause. Free the result with ru_layout_free. */
ru_layout *ru_topology_load(const char *path, const char **problem);
