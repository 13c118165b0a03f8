/* Compiled with another MPI than runup's. With an argument it starts that MPI, and passes runup one
 * of its communicators. */
#include <runup/runup_mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
  int started = 0;
  MPI_Initialized(&started);
  if (argc > 1)
    MPI_Init(&argc, &argv);
  runup_status status =
      argc > 1 ? runup_init_comm(MPI_COMM_SELF, NULL, NULL, NULL) : runup_init(NULL, NULL, NULL);
  printf("status %d\n", (int)status);
  runup_report(RUNUP_REPORT_RANKS, NULL, NULL);
  runup_finalize();
  if (argc > 1)
    MPI_Finalize();
  return 0;
}
