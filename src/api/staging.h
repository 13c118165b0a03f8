/* What the staging library defines, and any copy of librunup in the process calls. The two may be
 * of different versions. */
#pragma once

#include "check/staging_plan.h"

#include <runup/runup.h>
#include <stdbool.h>

/* While it is paused, the calling thread's MPI calls go direct. Pauses nest. */
RUNUP_API void runup_staging_pause(bool paused);

/* It holds for all threads, from their next call on. */
RUNUP_API void runup_staging_follow(const ru_staging_plan *plan);
