/* What librunup exports only for the runup command and the Python package, which are installed with
 * it. */
#pragma once

#include "base/topology.h"
#include "findings/event.h"
#include "findings/host_set.h"

#include <runup/runup.h>

/* Call it before runup_init, whose options must turn the trace on. */
RUNUP_API void runup_tool_listen(ru_listener listener);

/* Collective, after the last check. It tries messages between host and device memory on the routes
 * that have passed, and may crash the job. */
RUNUP_API runup_status runup_tool_check_mixed_pairs(void);

/* Collective. Each array has what runup_measure gave for each point-to-point route; rank 0's
 * `earlier` counts. A route that is far slower is measured again, and may then be a finding. */
RUNUP_API runup_status runup_tool_compare_speeds(runup_speed *earlier, runup_speed *now);

/* After runup_choose, for a device that has a `path`: the path by which a mask names it. */
RUNUP_API void runup_tool_path_for_mask(int index, char *path, size_t capacity);

/* For a finding that runup_query() lists. */
RUNUP_API const ru_host_set *runup_tool_hosts_of(const runup_finding *finding);

/* The node that a plan was made for. It lasts as long as the plan. */
RUNUP_API const ru_topology *runup_tool_node_of(const runup_plan *made);

/* MPI_Abort on the world, whose handle Python does not have. */
RUNUP_API void runup_tool_abort(int status);

/* Call it before runup_init. If all ranks do, none leaves MPI_Finalize before the others are in it.
 */
RUNUP_API void runup_tool_end_together(void);

/* For on_exit, since the other ranks may be waiting for this one elsewhere. If the status is not 0
 * and the process is still there after RUNUP_TIMEOUT, the job is ended. */
RUNUP_API void runup_tool_limit_exit(int status, void *unused);
