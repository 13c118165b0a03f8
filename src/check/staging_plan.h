/* What the check tells the staging library. */
#pragma once

#include "check/paths.h"
#include "device/device.h"

/* All zeros stages everything. */
typedef struct ru_staging_plan {
  int device; /* that the check has used, in the context that is current after it */
  /* For each kind of memory: the paths on which MPI may get it, if it is that context's, and those
   * on which MPI cannot carry it. */
  unsigned direct[RU_POINTER_KINDS], unable[RU_POINTER_KINDS];
  bool is_assumed;      /* RUNUP_DEVICE_MPI=assume, which stages nothing */
  bool is_quiet;        /* RUNUP_REPORT=off */
  bool pool_is_untried; /* pool memory is staged only for lack of a trial */
  bool lacks_a_route;   /* `direct` takes for granted a route that this job does not have */
} ru_staging_plan;
