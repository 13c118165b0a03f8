/* Staging beside the program's kernels, captures and contexts. */
#include "cases.h"

#include <pthread.h>

#if RUNUP_HAVE_CUDA
#include <cuda.h>
#endif

enum { COUNT = 5000, MIB = 1 << 20, STREAM_KINDS = RUNUP_HAVE_LEVEL_ZERO ? 2 : 3 };

static GPU(Stream_t) stream_of_kind(int kind) {
  GPU(Stream_t) stream = NULL;
  if (kind < 2)
    EXPECT(GPU(StreamCreateWithFlags)(&stream, kind ? GPU(StreamNonBlocking) : 0) == 0);
#if !RUNUP_HAVE_LEVEL_ZERO
  else
    stream = GPU(StreamPerThread);
#endif
  return stream;
}

typedef struct buffers {
  int *send, *receive;
} buffers;

static buffers ready_buffers(void) {
  buffers made = {count_up(SIM_PLAIN, COUNT, rank), count_up(SIM_PLAIN, COUNT, -1)};
  EXPECT(GPU(DeviceSynchronize)() == 0);
  return made;
}

static void *exchange_and_compare(void *context) {
  const buffers *own = context;
  EXPECT(exchange(own->send, own->receive, COUNT, MPI_INT) == MPI_SUCCESS);
  EXPECT(counts_up(own->receive, COUNT, peer));
  return NULL;
}

/* The large receives take more than can be pinned, so that a pool which unpins would do so. */
static void kernel_beside(void) {
  char *large = gpu_allocate(SIM_PLAIN, (size_t)1000 * MIB);
  for (int kind = 0; kind < STREAM_KINDS; kind++) {
    GPU(Stream_t) stream = stream_of_kind(kind);
    buffers own = ready_buffers();
    size_t waits = sim_total(SIM_WAITS_FOR_KERNELS);
    EXPECT(sim_launch(stream, (sim_kernel){0}) == 0);
    exchange_and_compare(&own);
    for (int mib = 100; mib <= 1000; mib += 300) {
      MPI_Request request;
      MPI_Irecv(large, mib * MIB, MPI_BYTE, peer, 1, MPI_COMM_WORLD, &request);
      MPI_Cancel(&request);
      MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    EXPECT(sim_total(SIM_WAITS_FOR_KERNELS) == waits);
    EXPECT(GPU(StreamQuery)(stream) == GPU(ErrorNotReady));
    EXPECT(GPU(StreamSynchronize)(stream) == 0 && sim_total(SIM_WAITS_FOR_KERNELS) == waits + 1);
  }
}

static void many_kernels_beside(void) {
  buffers own = ready_buffers();
  for (int i = 0; i < 4; i++)
    EXPECT(sim_launch(stream_of_kind(1), (sim_kernel){0}) == 0);
  exchange_and_compare(&own);
  EXPECT(sim_total(SIM_WAITS_FOR_KERNELS) == 0);
}

static bool message_is_there(void *receive) {
  return counts_up(receive, COUNT, peer);
}

static void kernel_awaits_the_message(void) {
  for (int kind = 0; kind < STREAM_KINDS; kind++) {
    GPU(Stream_t) stream = stream_of_kind(kind);
    buffers own = ready_buffers();
    EXPECT(sim_launch(stream, (sim_kernel){.may_end = message_is_there, own.receive}) == 0);
    exchange_and_compare(&own);
    EXPECT(GPU(StreamQuery)(stream) == 0);
  }
}

#if !RUNUP_HAVE_LEVEL_ZERO
static void add_ten(void *buffer) {
  int *numbers = sim_backing(buffer);
  for (int i = 0; i < COUNT; i++)
    numbers[i] += 10;
}

static void follows_the_legacy_stream(void) {
  buffers own = ready_buffers();
  EXPECT(sim_launch(NULL, (sim_kernel){add_ten, .context = own.send, .seconds = 0.05}) == 0);
  exchange(own.send, own.receive, COUNT, MPI_INT);
  EXPECT(counts_up(own.receive, COUNT, peer + 10));
}

/* This is staging's first call, so it makes its stream and pins memory during the capture. */
static void exchange_during_a_capture(bool in_a_thread) {
  for (int kind = 0; kind < STREAM_KINDS; kind++) {
    GPU(Stream_t) stream = stream_of_kind(kind);
    buffers own = ready_buffers();
    pthread_t thread;
    EXPECT(GPU(StreamBeginCapture)(stream, GPU(StreamCaptureModeGlobal)) == 0);
    if (in_a_thread)
      EXPECT(pthread_create(&thread, NULL, exchange_and_compare, &own) == 0 &&
             pthread_join(thread, NULL) == 0);
    else
      exchange_and_compare(&own);
    GPU(Graph_t) graph = NULL;
    EXPECT(GPU(StreamEndCapture)(stream, &graph) == 0 && GPU(GetLastError)() == 0);
  }
  enum GPU(StreamCaptureMode) mode = GPU(StreamCaptureModeGlobal);
  EXPECT(GPU(ThreadExchangeStreamCaptureMode)(&mode) == 0 && mode == GPU(StreamCaptureModeGlobal));
  EXPECT(sim_total(SIM_PAGEABLE_COPIES) == 0 || RUNUP_HAVE_HIP);
}

static void capture(void) {
  exchange_during_a_capture(false);
}

static void capture_in_a_thread(void) {
  exchange_during_a_capture(true);
}

/* The program's new stream may get the handle that staging's had. */
static void reset(void) {
  bool has_own_stream = !sim_setting("SIM_FAIL");
  for (int round = 0; round < 3; round++) {
    buffers own = ready_buffers();
    if (round > 0 && has_own_stream)
      EXPECT(sim_launch(stream_of_kind(0), (sim_kernel){0}) == 0);
    size_t waits = sim_total(SIM_WAITS_FOR_KERNELS);
    exchange_and_compare(&own);
    EXPECT(sim_total(SIM_WAITS_FOR_KERNELS) == waits);
    EXPECT(!has_own_stream || sim_total(SIM_PAGEABLE_COPIES) == 0);
    EXPECT(GPU(DeviceReset)() == 0);
  }
}
#endif

#if RUNUP_HAVE_CUDA
/* The bytes are still on their way in the second context, which is no longer current. */
static void second_context(void) {
  CUresult (*create)(CUcontext *, unsigned, CUdevice) = NULL;
  CUcontext made = NULL;
  int device = sim_current_device();
  buffers own = ready_buffers();
  *(void **)&create = dlsym(RTLD_DEFAULT, "cuCtxCreate_v2");
  EXPECT(create && create(&made, 0, device) == CUDA_SUCCESS);
  own.send = count_up(SIM_PLAIN, COUNT, rank);
  EXPECT(cudaSetDevice(device) == cudaSuccess);
  exchange_and_compare(&own);
  exchange_and_compare(&own);
  EXPECT(sim_count("stream", device) == 2);
}
#endif

const scenario stream_cases[] = {{"kernel-beside", kernel_beside},
                                 {"many-kernels-beside", many_kernels_beside},
                                 {"kernel-awaits-message", kernel_awaits_the_message},
#if !RUNUP_HAVE_LEVEL_ZERO
                                 {"legacy-kernel", follows_the_legacy_stream},
                                 {"capture", capture},
                                 {"capture-in-a-thread", capture_in_a_thread},
                                 {"reset", reset},
#endif
#if RUNUP_HAVE_CUDA
                                 {"second-context", second_context},
#endif
                                 {0}};
