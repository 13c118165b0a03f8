/* What the check tells the staging library. */
#pragma once

#include "check/paths.h"

enum {
  RU_PLAN_IS_QUIET = 1,  /* RUNUP_REPORT=off */
  RU_PLAN_NOTES_POOL = 2 /* pool memory is staged only because it has not been tried */
};

/* All zeros stages everything. */
typedef struct ru_staging_plan {
  unsigned direct;          /* the paths on which MPI may get device memory */
  unsigned direct_for_pool; /* the same for memory from the runtime's pool */
  unsigned unable;          /* the paths on which a transfer has failed */
  unsigned flags;
} ru_staging_plan;
