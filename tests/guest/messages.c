/* The program's own messages, while runup starts. */
#include "scenario.h"

#include <mpi.h>
#include <unistd.h>

static int start_mpi(void) {
  int rank = 0;
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

static void wildcard_receive(void) {
  int rank = start_mpi();
  int received = -1;
  int done = 0;
  MPI_Request request;
  PMPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
  EXPECT(runup_init(NULL, NULL, NULL) == RUNUP_OK && runup_has(RUNUP_CAP_DEVICE_MPI));
  PMPI_Test(&request, &done, MPI_STATUS_IGNORE);
  EXPECT(!done);
  MPI_Barrier(MPI_COMM_WORLD);
  PMPI_Send(&rank, 1, MPI_INT, (rank + 1) % 3, 5, MPI_COMM_WORLD);
  PMPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT(received == (rank + 2) % 3);
  EXPECT(runup_finalize() == RUNUP_OK);
  MPI_Finalize();
}

/* Neither rank may return, so an alarm ends the job. */
static void rank_without_runup(void) {
  int one = 1;
  int sum = 0;
  int rank = start_mpi();
  alarm(3);
  if (rank == 0)
    runup_init(NULL, NULL, NULL);
  else
    MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  (void)fprintf(stderr, "rank %d returned, with the sum %d\n", rank, sum);
}

int main(int argc, char **argv) {
  static const scenario scenarios[] = {
      {"wildcard-receive", wildcard_receive}, {"rank-without-runup", rank_without_runup}, {0}};
  return run_scenario(scenarios, argv[argc > 0]);
}
