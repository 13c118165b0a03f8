/* How the hook starts its own copy of the library. */
#pragma once

#include "findings/list.h"

#include <runup/runup.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct ru_hook_outcome {
  runup_status status;
  bool error_is_unprinted; /* on rank 0, under RUNUP_REPORT=off */
  bool mpi_failed;
  uint64_t printed[RU_FINDING_COUNT]; /* the hash of each message, or 0 */
} ru_hook_outcome;

/* runup_init, with start_mpi in place of MPI_Init. */
ru_hook_outcome ru_init_for_hook(int *argc, char ***argv, const runup_options *options,
                                 bool (*start_mpi)(void *context), void *context);
