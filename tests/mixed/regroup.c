/* Four ranks start runup in halves, and then again as odd and even ranks. The odd ones do so while
 * the even ones have not yet ended their first start. */
#include "expect.h"

#include <runup/runup_mpi.h>

int main(int argc, char **argv) {
  int rank = 0;
  MPI_Comm half;
  MPI_Comm alternate;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_split(MPI_COMM_WORLD, rank / 2, rank, &half);
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &alternate);
  EXPECT(runup_init_comm(half, NULL, NULL, NULL) == RUNUP_OK);
  if (rank % 2 == 0)
    MPI_Barrier(MPI_COMM_WORLD);
  EXPECT(runup_finalize() == RUNUP_OK);
  EXPECT(runup_init_comm(alternate, NULL, NULL, NULL) == RUNUP_OK && own_device() == rank);
  if (rank % 2 == 1)
    MPI_Barrier(MPI_COMM_WORLD);
  EXPECT(runup_finalize() == RUNUP_OK);
  MPI_Finalize();
  return test_status();
}
