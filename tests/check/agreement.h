/* Whether all ranks hold the same answers. */
#pragma once

#include "expect.h"

#include <mpi.h>

static inline unsigned long fold_text(unsigned long hash, const char *text) {
  for (; *text; text++)
    hash = hash * 131 + (unsigned char)*text;
  return hash * 131;
}

/* Collective. */
static inline bool ranks_agree(runup_status status) {
  const runup_info *info = runup_query();
  unsigned long hash = fold_text(fold_text(status, info->device_mpi_name), info->device_mpi_reason);
  for (int capability = 0; capability <= RUNUP_CAP_PEERS_VISIBLE; capability++)
    hash = hash * 3 + (unsigned long)runup_has((runup_capability)capability);
  for (const runup_result *const *each = info->results; *each; each++)
    hash = fold_text(fold_text(hash + (*each)->bytes, (*each)->verdict_name), (*each)->cause);
  for (const runup_finding *const *each = info->findings; *each; each++)
    hash = fold_text(fold_text(hash, (*each)->seen), (*each)->remedy);
  unsigned long largest[2] = {hash, ~hash};
  MPI_Allreduce(MPI_IN_PLACE, largest, 2, MPI_UNSIGNED_LONG, MPI_MAX, MPI_COMM_WORLD);
  return largest[0] == ~largest[1];
}
