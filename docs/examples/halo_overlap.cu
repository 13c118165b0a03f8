// The stencil of halo.c as a CUDA program that knows nothing of runup. It hands device memory to
// MPI while a kernel updates the interior. With staging it runs on any MPI:
//
//   mpiexec -n 4 runup stage -- ./halo_overlap
#include <cstdio>
#include <cuda_runtime.h>
#include <mpi.h>
#include <utility>
#include <vector>

constexpr int ROWS = 120, COLUMNS = 512, STEPS = 20;

// A block for each row from `first_row` on, and a thread for each column.
__global__ void update(const unsigned *field, unsigned *next, int first_row) {
  int at = (first_row + blockIdx.x) * COLUMNS + threadIdx.x;
  next[at] = 3 * field[at - COLUMNS] + (field[at] >> 1) + 5 * field[at + COLUMNS];
}

static void require(bool holds, const char *what) {
  if (holds)
    return;
  std::fprintf(stderr, "halo_overlap needs %s\n", what);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

static void shift(unsigned *field, int edge, int to, int halo, int from) {
  MPI_Sendrecv(field + edge * COLUMNS, COLUMNS, MPI_UNSIGNED, to, 0, field + halo * COLUMNS,
               COLUMNS, MPI_UNSIGNED, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

// Returns whether the interior's kernel was still running when the halos had arrived.
static bool step(unsigned *field, unsigned *next, int rows, int above, int below,
                 cudaStream_t interior, cudaStream_t edges) {
  update<<<rows - 2, COLUMNS, 0, interior>>>(field, next, 2);
  shift(field, 1, above, rows + 1, below);
  shift(field, rows, below, 0, above);
  bool has_overlapped = cudaStreamQuery(interior) == cudaErrorNotReady;
  update<<<1, COLUMNS, 0, edges>>>(field, next, 1);
  update<<<1, COLUMNS, 0, edges>>>(field, next, rows);
  require(cudaDeviceSynchronize() == cudaSuccess, "a GPU that runs its kernels");
  return has_overlapped;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  require(3 * size <= ROWS, "three rows for each rank");
  int first = ROWS * rank / size;
  int rows = ROWS * (rank + 1) / size - first;

  // This rank's rows lie between two halo rows.
  std::vector<unsigned> cells((rows + 2) * COLUMNS);
  for (int i = 0; i < rows * COLUMNS; i++)
    cells[COLUMNS + i] = first * COLUMNS + i;
  size_t bytes = cells.size() * sizeof(unsigned);
  unsigned *field = nullptr;
  unsigned *next = nullptr;
  cudaStream_t interior = nullptr;
  cudaStream_t edges = nullptr;
  require(cudaMalloc((void **)&field, bytes) == cudaSuccess &&
              cudaMalloc((void **)&next, bytes) == cudaSuccess &&
              cudaStreamCreate(&interior) == cudaSuccess &&
              cudaStreamCreate(&edges) == cudaSuccess &&
              cudaMemcpy(field, cells.data(), bytes, cudaMemcpyDefault) == cudaSuccess &&
              cudaDeviceSynchronize() == cudaSuccess,
          "a GPU");

  unsigned own[2] = {0, 0}; // a share of the checksum, and the steps that have overlapped
  for (int i = 0; i < STEPS; i++, std::swap(field, next))
    own[1] += step(field, next, rows, (rank + size - 1) % size, (rank + 1) % size, interior, edges);

  require(cudaMemcpy(cells.data(), field, bytes, cudaMemcpyDefault) == cudaSuccess, "its result");
  for (int i = 0; i < rows * COLUMNS; i++)
    own[0] += cells[COLUMNS + i] * (2 * (first * COLUMNS + i) + 1);
  unsigned sums[2] = {0, 0};
  MPI_Reduce(own, sums, 2, MPI_UNSIGNED, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0)
    std::printf("checksum %08x with %u of %d exchanges done before their kernel\n", sums[0],
                sums[1], STEPS * size);
  return MPI_Finalize();
}
