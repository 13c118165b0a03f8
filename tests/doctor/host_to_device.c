/* A program without runup, whose rank 0 sends host memory into rank 1's device memory. */
#include "gpu_memory.h"

#include <mpi.h>
#include <stdio.h>

int main(void) {
  int rank = 0;
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int number = rank == 0 ? 42 : 0;
  if (rank == 0) {
    MPI_Send(&number, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
  } else {
    int *on_device = gpu_allocate(SIM_PLAIN, sizeof number);
    MPI_Recv(on_device, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    (void)GPU(Memcpy)(&number, on_device, sizeof number, GPU(MemcpyDefault));
    printf("got %d\n", number);
  }
  return MPI_Finalize();
}
