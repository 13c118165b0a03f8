/* test_staging_own_device WAY: a program that chooses its device itself, after it has used MPI. WAY
 * is local-rank, mask or none. Without device memory, which is the way `host`, it uses no GPU. */
#include "gpu_memory.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int number = 100 * (rank + 1);
  MPI_Allreduce(MPI_IN_PLACE, &(int){0}, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  bool was_started = sim_find("first-call", SIM_ANY_DEVICE) >= 0;
  if (strcmp(argv[1], "mask") == 0)
    setenv(argv[2], (char[]){(char)('0' + rank), '\0'}, 1);
  if (strcmp(argv[1], "local-rank") == 0 && GPU(SetDevice)(rank) != 0)
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  int *buffer = strcmp(argv[1], "host") == 0 ? &number : gpu_allocate(SIM_PLAIN, sizeof number);
  *(int *)sim_backing(buffer) = number;
  MPI_Allreduce(MPI_IN_PLACE, buffer, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  printf("rank %d: sum %d, device %d, %s\n", rank, *(int *)sim_backing(buffer),
         sim_physical_device(sim_device_of(buffer)), was_started ? "started early" : "left alone");
  return MPI_Finalize();
}
