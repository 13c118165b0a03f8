/* The CPUs that a launcher gives for a binding that names none, in a job that has the whole node.
 */
#pragma once

#include "base/topology.h"
#include "cli/plan/cpu_bind.h"

/* Makes the entries CPUs, for a form after BIND_CPU_ENTRIES. One without entries needs a count of
 * ranks from 1 to BIND_MAX_ENTRIES. `share` is the launcher's -c or -d, or 0 to divide the node's
 * cores evenly. On failure, bind->problem says why. */
bool cpu_layout(cpu_bind *bind, const ru_topology *node, int rank_count, int share);
