/* What passes between the library and the hook. */
#pragma once

#include "findings/list.h"

#include <runup/runup.h>
#include <stdbool.h>
#include <stdint.h>

/* The hook defines this, and the program's own librunup calls it; they may be of different
 * versions. From then on the hook leaves MPI_Init alone. True if it has printed this finding. */
RUNUP_API bool runup_hook_yield(const char *finding);

/* The hash of the note device-mpi-staged as the hook has printed it, or 0. */
RUNUP_API uint64_t runup_hook_staging_note(void);

typedef struct ru_hook_outcome {
  runup_status status;
  bool error_is_unprinted; /* on rank 0, under RUNUP_REPORT=off */
  bool mpi_failed;
  uint64_t printed[RU_FINDING_COUNT]; /* the hash of each message, or 0 */
} ru_hook_outcome;

/* For the hook's own copy of the library: runup_init, with start_mpi in place of MPI_Init. */
ru_hook_outcome ru_init_for_hook(int *argc, char ***argv, const runup_options *options,
                                 bool (*start_mpi)(void *context), void *context);
