// The same with nvcc's static runtime. That runtime cannot start on the simulated driver, so the
// program has its memory from the driver.
#include <cuda.h>
#include <mpi.h>

#include <cstdio>

__global__ void pulls_in_the_runtime() {}

int main() {
  int rank = 0;
  int got = -1;
  CUdeviceptr number = 0;
  MPI_Init(nullptr, nullptr);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (cuMemAlloc(&number, sizeof rank) != CUDA_SUCCESS)
    return 1;
  cuMemcpy(number, reinterpret_cast<CUdeviceptr>(&rank), sizeof rank);
  MPI_Sendrecv_replace(reinterpret_cast<void *>(number), 1, MPI_INT, 1 - rank, 0, 1 - rank, 0,
                       MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  cuMemcpy(reinterpret_cast<CUdeviceptr>(&got), number, sizeof got);
  std::printf("rank %d got %d\n", rank, got);
  return MPI_Finalize();
}
