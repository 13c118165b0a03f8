/* Starts one more copy of itself with MPI_Comm_spawn. Only the child may have a finding. */
#include "expect.h"

#include <mpi.h>

int main(int argc, char **argv) {
  EXPECT(runup_init(&argc, &argv, NULL) == RUNUP_OK);
  MPI_Comm relatives = MPI_COMM_NULL;
  MPI_Comm_get_parent(&relatives);
  EXPECT((finding_named("sharing-unknown") != NULL) == (relatives != MPI_COMM_NULL));
  char preload[4096];
  (void)snprintf(preload, sizeof preload, "LD_PRELOAD=%s", getenv("LD_PRELOAD"));
  if (relatives == MPI_COMM_NULL)
    MPI_Comm_spawn("env", (char *[]){preload, argv[0], NULL}, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD,
                   &relatives, MPI_ERRCODES_IGNORE);
  MPI_Comm_disconnect(&relatives);
  EXPECT(runup_finalize() == RUNUP_OK);
  return test_status();
}
