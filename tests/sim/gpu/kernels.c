/* What nvcc and hipcc generate calls to. Both vendors give these one shape, so they are defined
 * apart from either's header. The code of such a kernel does not run. */
#include "streams.h"

#include <string.h>

#ifdef SIM_HIP
#define COMPILER(name) __hip##name
#else
#define COMPILER(name) __cuda##name
#endif

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

typedef struct extent {
  unsigned x, y, z;
} extent;

static void *any_handle;
static const void *architecture_query;
static _Thread_local struct {
  extent grid, block;
  size_t shared_bytes;
  void *stream;
} next_launch;

/* Registration happens as a program is loaded, and does not start the runtime. */
void **COMPILER(RegisterFatBinary)(void) {
  return &any_handle;
}

void COMPILER(RegisterFatBinaryEnd)(void) {}
void COMPILER(UnregisterFatBinary)(void) {}
void COMPILER(RegisterVar)(void) {}

void COMPILER(RegisterFunction)(void **binary, const void *kernel, const char *name) {
  (void)binary;
  if (strstr(name, "query_cuda_kernel_arch"))
    architecture_query = kernel;
}

int COMPILER(PushCallConfiguration)(extent grid, extent block, size_t shared_bytes, void *stream) {
  next_launch.grid = grid;
  next_launch.block = block;
  next_launch.shared_bytes = shared_bytes;
  next_launch.stream = stream;
  return SIM_OK;
}

int COMPILER(PopCallConfiguration)(extent *grid, extent *block, size_t *shared_bytes,
                                   void **stream) {
  *grid = next_launch.grid;
  *block = next_launch.block;
  *shared_bytes = next_launch.shared_bytes;
  *stream = next_launch.stream;
  return SIM_OK;
}

int RUNTIME(LaunchKernel)(const void *kernel, extent grid, extent block, void **arguments,
                          size_t shared_bytes, void *stream) {
  (void)grid, (void)block, (void)shared_bytes;
  SIM_ENTER(__func__);
  int error = sim_find_stream(stream, &(sim_stream *){NULL});
  if (error)
    return sim_result(error);
  sim_log("kernel", sim_current_device());
  if (kernel != architecture_query)
    return SIM_OK;
  /* Kokkos does not start unless this one kernel gives its answer. */
  const sim_device *device = sim_device_at(sim_current_device());
  int architecture = 100 * device->major + 10 * device->minor;
  return sim_result(sim_copy(*(void **)arguments[0], &architecture, sizeof architecture));
}

/* These change nothing that is simulated. */
#define SUCCEEDS(name)                                                                             \
  int RUNTIME(name)(void) {                                                                        \
    return sim_result(sim_enter(__func__));                                                        \
  }

SUCCEEDS(FuncSetAttribute)
SUCCEEDS(MemAdvise)
SUCCEEDS(MemPrefetchAsync)
SUCCEEDS(MemcpyToSymbol)
SUCCEEDS(MemcpyToSymbolAsync)
