/* What the staging library defines, and any copy of librunup in the process calls. The two may be
 * of different versions. */
#pragma once

#include "check/staging_plan.h"

#include <runup/runup.h>
#include <stdbool.h>

/* False if the library was loaded after MPI's, and so gets none of the program's calls. */
RUNUP_API bool runup_staging_is_effective(void);

/* While it is paused, the calling thread's MPI calls go direct. Pauses nest. */
RUNUP_API void runup_staging_pause(bool paused);

/* For the thread that has just run the check. The plan holds for all threads, from their next call
 * on. */
RUNUP_API void runup_staging_set_plan(const ru_staging_plan *plan);
