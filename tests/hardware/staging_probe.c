/* An unchanged program, linked with the staging library, that hands device memory to MPI. */
#include "kernel.h"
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

static int *allocate(void) {
  int *buffer = NULL;
  if (cudaMalloc((void **)&buffer, sizeof on_host) != cudaSuccess)
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  return buffer;
}

/* Every `stride`-th number must count up, and the others must be untouched. `fault` is what else
 * has gone wrong on this rank, or NULL. */
static void expect(const char *check, const int *buffer, int first, int step, int stride,
                   const char *fault) {
  int counts[] = {cudaMemcpy(on_host, buffer, sizeof on_host, cudaMemcpyDefault) != cudaSuccess,
                  fault != NULL};
  for (int i = 0; i < COUNT; i++)
    counts[0] += on_host[i] != (i % stride == 0 ? first + step * i : GAP);
  MPI_Allreduce(MPI_IN_PLACE, counts, 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  char seen[128];
  (void)snprintf(seen, sizeof seen, "%d wrong numbers%s%s", counts[0], counts[1] ? "; " : "",
                 fault       ? fault
                 : counts[1] ? "a fault on the other rank"
                             : "");
  if (rank == 0)
    print_row(check, counts[0] + counts[1] == 0, seen);
}

static void prepare(int *send, int *receive) {
  fill(send, rank, 1);
  fill(receive, GAP, 0);
  cudaDeviceSynchronize();
}

static void exchange(const int *send, int *receive, int count, MPI_Datatype type) {
  MPI_Sendrecv(send, count, type, 1 - rank, 0, receive, count, type, 1 - rank, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
}

static void check_message(const char *check, int *send, int *receive, int stride) {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_vector(COUNT / stride, 1, stride, MPI_INT, &type);
  MPI_Type_commit(&type);
  prepare(send, receive);
  exchange(send, receive, 1, type);
  expect(check, receive, 1 - rank, 1, stride, NULL);
  MPI_Type_free(&type);
}

/* This comes first, so that staging makes its stream and pins memory while the kernel runs. */
static void check_overlap(int *send, int *receive, cudaStream_t stream, int *may_go) {
  int *other = allocate();
  prepare(send, receive);
  *may_go = 0;
  const char *fault =
      launch_kernel(stream, may_go, other, COUNT, 0) ? NULL : "no kernel was launched";
  exchange(send, receive, COUNT, MPI_INT);
  if (!fault && cudaStreamQuery(stream) != cudaErrorNotReady)
    fault = "the message waited for the kernel";
  *may_go = 1;
  cudaStreamSynchronize(stream);
  expect("With staging: beside a running kernel", receive, 1 - rank, 1, 1, fault);
}

/* The first size is new, so that staging pins memory during the capture. */
static void check_capture(int *send, int *receive, cudaStream_t stream) {
  int *other = allocate();
  cudaGraph_t graph = NULL;
  prepare(send, receive);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaMemsetAsync(other, 0, sizeof on_host, stream);
  exchange(send, receive, COUNT / 4, MPI_INT);
  exchange(send, receive, COUNT, MPI_INT);
  bool is_intact = cudaStreamEndCapture(stream, &graph) == cudaSuccess;
  expect("With staging: during a capture", receive, 1 - rank, 1, 1,
         is_intact ? NULL : "the capture was spoiled");
}

/* The first message makes MPI register the pages, and the kernel then moves them to the GPU. */
static void check_managed(int *receive, cudaStream_t stream, int *may_go) {
  int *managed = NULL;
  const char *fault = NULL;
  if (cudaMallocManaged((void **)&managed, sizeof on_host, cudaMemAttachGlobal) != cudaSuccess)
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  for (int first = 100; first <= 200; first += 100) {
    if (!launch_kernel(stream, may_go, managed, COUNT, first + rank))
      fault = "no kernel was launched";
    cudaStreamSynchronize(stream);
    exchange(managed, receive, COUNT, MPI_INT);
  }
  expect("With staging: managed memory", receive, 201 - rank, 1, 1, fault);
}

int main(void) {
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int *send = allocate();
  int *receive = allocate();
  int *from_pool = NULL;
  int *may_go = NULL;
  cudaStream_t stream = NULL;
  if (cudaMallocHost((void **)&may_go, sizeof *may_go) != cudaSuccess ||
      cudaStreamCreate(&stream) != cudaSuccess)
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  check_overlap(send, receive, stream, may_go);
  check_capture(send, receive, stream);
  check_message("With staging: a message", send, receive, 1);
  check_message("With staging: a datatype with gaps", send, receive, 4);
  if (cudaMallocAsync((void **)&from_pool, sizeof on_host, NULL) == cudaSuccess)
    check_message("With staging: pool memory", send, from_pool, 1);
  check_managed(receive, stream, may_go);

  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, send, COUNT, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  expect("With staging: MPI_Iallreduce in place", send, 1, 2, 1, NULL);

  cudaDeviceReset();
  check_message("With staging: after a device reset", allocate(), allocate(), 1);
  MPI_Finalize();
  return failed_rows == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
