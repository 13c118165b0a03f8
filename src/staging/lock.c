#include "staging/lock.h"

#include <mpi.h>

atomic_bool ru_calls_may_overlap = true;
static atomic_bool has_sessions;

void ru_follow_thread_level(void) {
  int has_begun = 0;
  int has_ended = 0;
  int level = MPI_THREAD_MULTIPLE;
  PMPI_Initialized(&has_begun);
  PMPI_Finalized(&has_ended);
  if (has_begun && !has_ended && !has_sessions)
    PMPI_Query_thread(&level);
  ru_calls_may_overlap = level == MPI_THREAD_MULTIPLE;
}

void ru_always_lock(void) {
  has_sessions = ru_calls_may_overlap = true;
}
