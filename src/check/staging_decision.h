/* Which kinds of call may go direct, from the outcomes of a check. */
#pragma once

#include "check/state.h"

/* The plan that the outcomes allow. */
ru_staging_plan ru_plan_staging(const ru_run *run);

/* Whether staging works around a failure of this memory on this path. */
static inline bool ru_is_stageable(const ru_run *run, runup_memory memory, int path) {
  return RUNUP_HAVE_STAGING && run->kinds[memory] != RU_HOST_MEMORY &&
         ru_paths[path].ops != RUNUP_OPS_ONE_SIDED;
}

#define RU_STAGED_IN "Device buffers are staged through pinned host memory in "

/* Appends the kinds of call that the plan stages, although the check has a trial for them. False
 * if there is none. */
bool ru_append_staged_calls(ru_staging_plan plan, char *text, size_t capacity);
