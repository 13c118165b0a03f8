/* Shows that delayed copies catch a missing synchronise: MPI sends old bytes until there is one. */
#include "expect.h"

#include "gpu_memory.h"

#include <mpi.h>

static int seen_by_mpi(const int *on_device) {
  int value = -1;
  MPI_Sendrecv(on_device, 1, MPI_INT, 0, 0, &value, 1, MPI_INT, 0, 0, MPI_COMM_SELF,
               MPI_STATUS_IGNORE);
  return value;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int *on_device = gpu_allocate(SIM_PLAIN, sizeof(int));
  int old = seen_by_mpi(on_device);
  (void)GPU(Memcpy)(on_device, &(int){7}, sizeof(int), GPU(MemcpyDefault));
  EXPECT(old != 7 && seen_by_mpi(on_device) == old);
  (void)GPU(DeviceSynchronize)();
  EXPECT(seen_by_mpi(on_device) == 7);
  gpu_free(on_device);
  MPI_Finalize();
  return test_status();
}
