/* An unchanged program, linked with the staging library, that hands device memory to MPI. */
#include "table.h"

#include <cuda_runtime_api.h>
#include <mpi.h>
#include <stdlib.h>

enum { COUNT = 1 << 18, GAP = -1 };

static int on_host[COUNT];
static int rank;

static void fill(int *buffer, int first, int step) {
  for (int i = 0; i < COUNT; i++)
    on_host[i] = first + step * i;
  cudaMemcpy(buffer, on_host, sizeof on_host, cudaMemcpyDefault);
}

/* Every `stride`-th number must count up, and the others must be untouched. */
static void expect(const char *check, const int *buffer, int first, int step, int stride) {
  int wrong = cudaMemcpy(on_host, buffer, sizeof on_host, cudaMemcpyDefault) != cudaSuccess;
  for (int i = 0; i < COUNT; i++)
    wrong += on_host[i] != (i % stride == 0 ? first + step * i : GAP);
  MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  char seen[64];
  (void)snprintf(seen, sizeof seen, "%d wrong numbers", wrong);
  if (rank == 0)
    print_row(check, wrong == 0, seen);
}

static void exchange(const char *check, int *send, int *receive, int stride) {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_vector(COUNT / stride, 1, stride, MPI_INT, &type);
  MPI_Type_commit(&type);
  fill(send, rank, 1);
  fill(receive, GAP, 0);
  MPI_Sendrecv(send, 1, type, 1 - rank, 0, receive, 1, type, 1 - rank, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
  expect(check, receive, 1 - rank, 1, stride);
  MPI_Type_free(&type);
}

int main(void) {
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int *send = NULL;
  int *receive = NULL;
  int *from_pool = NULL;
  if (cudaMalloc((void **)&send, sizeof on_host) != cudaSuccess ||
      cudaMalloc((void **)&receive, sizeof on_host) != cudaSuccess)
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  exchange("With staging: a message", send, receive, 1);
  exchange("With staging: a datatype with gaps", send, receive, 4);
  if (cudaMallocAsync((void **)&from_pool, sizeof on_host, NULL) == cudaSuccess)
    exchange("With staging: pool memory", send, from_pool, 1);

  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, send, COUNT, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  expect("With staging: MPI_Iallreduce in place", send, 1, 2, 1);
  MPI_Finalize();
  return failed_rows == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
