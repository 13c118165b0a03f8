/* What nvcc and hipcc generate calls to, and the streams and events that Kokkos makes. Both vendors
 * give these one shape, so they are defined apart from either's header. No kernel runs. */
#include "core.h"

#include <string.h>

#ifdef SIM_HIP
#define RUNTIME(name) hip##name
#define COMPILER(name) __hip##name
#else
#define RUNTIME(name) cuda##name
#define COMPILER(name) __cuda##name
#endif

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

typedef struct extent {
  unsigned x, y, z;
} extent;

static void *any_handle;
/* Only addresses matter: streams[d] stands for every stream of device d. */
static char streams[SIM_MAX_DEVICES];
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

int sim_device_of_stream(const void *stream) {
  for (int device = 0; device < SIM_MAX_DEVICES; device++)
    if (stream == &streams[device])
      return device;
  return sim_current_device();
}

int RUNTIME(LaunchKernel)(const void *kernel, extent grid, extent block, void **arguments,
                          size_t shared_bytes, void *stream) {
  enum { INVALID_HANDLE = 400 };
  (void)grid, (void)block, (void)shared_bytes;
  SIM_ENTER(__func__);
  int error = sim_use_context();
  if (error || sim_device_of_stream(stream) != sim_current_device())
    return sim_result(error ? error : INVALID_HANDLE);
  sim_log("kernel", sim_current_device());
  if (kernel != architecture_query)
    return SIM_OK;
  /* Kokkos does not start unless this one kernel gives its answer. */
  const sim_device *device = sim_device_at(sim_current_device());
  int architecture = 100 * device->major + 10 * device->minor;
  return sim_result(sim_copy(*(void **)arguments[0], &architecture, sizeof architecture));
}

int RUNTIME(StreamCreate)(void **stream) {
  SIM_ENTER(__func__);
  int error = sim_use_context();
  if (!error)
    *stream = &streams[sim_current_device()];
  return sim_result(error);
}

int RUNTIME(EventCreate)(void **event) {
  SIM_ENTER(__func__);
  *event = (void *)&any_handle;
  return sim_result(sim_use_context());
}

int RUNTIME(EventSynchronize)(void) {
  SIM_ENTER(__func__);
  sim_synchronize();
  return SIM_OK;
}

/* These change nothing that is simulated. */
#define SUCCEEDS(name)                                                                             \
  int RUNTIME(name)(void) {                                                                        \
    return sim_result(sim_enter(__func__));                                                        \
  }

SUCCEEDS(EventDestroy)
SUCCEEDS(EventRecord)
SUCCEEDS(FuncSetAttribute)
SUCCEEDS(MemAdvise)
SUCCEEDS(MemPrefetchAsync)
SUCCEEDS(MemcpyToSymbol)
SUCCEEDS(MemcpyToSymbolAsync)
SUCCEEDS(StreamDestroy)
