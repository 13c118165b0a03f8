/* A process may hold three copies of runup: the program's, the hook's and the staging library's.
 * This table is all that passes between them. A copy that is about to start looks up
 * runup_hook_hand_over by name, and each preloaded library fills in its part. */
#pragma once

#include "check/staging_plan.h"
#include "findings/list.h"

#include <runup/runup.h>

/* `runup watch` sets this variable unless the staging library is preloaded already. */
#define RU_ONLY_WATCH "_RUNUP_ONLY_WATCH"

typedef struct ru_staging_calls {
  /* While staging is paused, the calling thread's MPI calls go direct. Pauses nest. */
  void (*pause)(bool is_paused);
  /* For the thread that has just run the check. The plan holds for all threads from then on. */
  void (*set_plan)(const ru_staging_plan *plan);
  bool only_watches; /* it stages nothing, and a program's runup must act as if it were not there */
} ru_staging_calls;

typedef struct ru_preload_table {
  uint64_t printed[RU_FINDING_COUNT]; /* the hash of each message that the hook has printed, or 0 */
  const ru_staging_calls *staging;    /* NULL unless staging gets the program's calls */
} ru_preload_table;

/* From now on the library leaves MPI_Init alone. If it is not of this `version`, it leaves the
 * table alone too, and so staging gets no verdict and stages everything. */
typedef void ru_hand_over(const char *version, ru_preload_table *table);
RUNUP_API ru_hand_over runup_hook_hand_over;

/* Only the staging library has this. NULL if it was loaded after MPI's. */
const ru_staging_calls *ru_own_staging_calls(void);
