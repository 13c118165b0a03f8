/* A kernel that runs while a case makes its calls, and writes all around their data. */
#include "trial.h"

#include "gpu_memory.h"

#include <stdlib.h>

static char is_data[ARENA_BYTES];

static struct {
  unsigned char *arena;
  size_t bytes;
  size_t last_copy; /* the kernel ends once the GPU has made so many */
  size_t waits;     /* for kernels, at its launch */
  int frees;
  bool must_end;
  GPU(Stream_t) stream;
} kernel;

void mark_data(size_t piece, size_t piece_bytes, size_t buffer, MPI_Datatype type, int count) {
  int bytes = 0;
  MPI_Pack_size(count, type, MPI_COMM_WORLD, &bytes);
  char *ones = memset(malloc((size_t)bytes + 1), 1, (size_t)bytes);
  memset(is_data + piece, 0, piece_bytes);
  if (bytes > 0)
    MPI_Unpack(ones, bytes, &(int){0}, is_data + (ptrdiff_t)buffer, count, type, MPI_COMM_WORLD);
  free(ones);
}

static void write_around_the_data(void *unused) {
  (void)unused;
  for (size_t i = 0; i < kernel.bytes; i++)
    kernel.arena[i] += !is_data[i];
}

static bool may_end(void *unused) {
  (void)unused;
  return kernel.must_end || sim_total(SIM_WAITS_FOR_KERNELS) > kernel.waits ||
         sim_total(SIM_QUEUED_COPIES) >= kernel.last_copy;
}

static GPU(Stream_t) draw_stream(trial *each) {
  static GPU(Stream_t) streams[3];
  if (!streams[0]) {
    (void)GPU(StreamCreate)(&streams[0]);
    (void)GPU(StreamCreateWithFlags)(&streams[1], GPU(StreamNonBlocking));
#if RUNUP_HAVE_LEVEL_ZERO
    streams[2] = streams[0];
#else
    streams[2] = GPU(StreamPerThread);
#endif
  }
  return streams[draw_own(each, 3)];
}

void launch_kernel(trial *each) {
  each->has_kernel = draw_own(each, 4) > 0;
  if (!each->has_kernel)
    return;
  kernel.arena = sim_backing(each->arena[RECEIVE]);
  kernel.bytes = each->used[RECEIVE];
  kernel.last_copy = sim_total(SIM_QUEUED_COPIES) + 1 + (size_t)draw_own(each, 3);
  kernel.waits = sim_total(SIM_WAITS_FOR_KERNELS);
  kernel.frees = sim_count("free", SIM_ANY_DEVICE);
  kernel.must_end = false;
  kernel.stream = draw_stream(each);
  sim_launch(kernel.stream, (sim_kernel){write_around_the_data, may_end, NULL, 0});
}

/* A call that has waited for the kernel makes the two runs differ. Open MPI has to wait when it
 * frees device memory of its own. */
void end_kernel(trial *each) {
  if (!each->has_kernel)
    return;
  each->has_kernel = false;
  kernel.must_end = true;
  note_number(each, sim_total(SIM_WAITS_FOR_KERNELS) > kernel.waits &&
                        sim_count("free", SIM_ANY_DEVICE) == kernel.frees);
  (void)GPU(StreamSynchronize)(kernel.stream);
}
