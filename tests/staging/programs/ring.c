/* A program that has never heard of runup, and sends device memory round a ring. */
#include "gpu_memory.h"

#include <mpi.h>
#include <stdio.h>

int main(void) {
  int rank = 0;
  int size = 0;
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int *number = gpu_allocate(SIM_PLAIN, sizeof *number);
  int got = -1;
  (void)GPU(Memcpy)(number, &rank, sizeof rank, GPU(MemcpyDefault));
  MPI_Sendrecv_replace(number, 1, MPI_INT, (rank + 1) % size, 0, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD,
                       MPI_STATUS_IGNORE);
  (void)GPU(Memcpy)(&got, number, sizeof got, GPU(MemcpyDefault));
  printf("rank %d got %d\n", rank, got);
  return MPI_Finalize();
}
