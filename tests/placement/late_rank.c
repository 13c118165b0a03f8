/* Rank 1 starts MPI itself and calls runup_init only then, so it never comes to the meeting. */
#include "expect.h"

#include <mpi.h>

int main(int argc, char **argv) {
  bool late = getenv("LATE") != NULL;
  if (late)
    MPI_Init(&argc, &argv);
  EXPECT(runup_init(&argc, &argv, NULL) == RUNUP_OK);
  const runup_rank *self = runup_query()->self;
  EXPECT(own_device() == self->rank);
  EXPECT(same(self->planning, late ? "mpi" : "none"));
  EXPECT(finding_named("meeting-failed") && !finding_named("device-shared"));
  EXPECT(runup_finalize() == RUNUP_OK);
  if (late)
    MPI_Finalize();
  return test_status();
}
