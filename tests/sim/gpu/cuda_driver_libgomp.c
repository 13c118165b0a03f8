/* What the NVIDIA plug-in of GCC's libgomp needs besides. It refuses a driver that lacks any call.
 * The names are the exported ones, so they are defined apart from cuda.h. */
#include "core.h"

enum { NOT_SUPPORTED = 801 };

#define ANSWER(call, result)                                                                       \
  int call(void);                                                                                  \
  int call(void) {                                                                                 \
    return result;                                                                                 \
  }

/* A runtime that does not share the rank's context fails, unless the test lets the primary one
 * stand in, or asks for a second. */
int cuCtxCreate_v2(struct CUctx_st **context, unsigned flags, int device);
int cuCtxCreate_v2(struct CUctx_st **context, unsigned flags, int device) {
  (void)flags;
  long contexts = sim_number("SIM_CREATE_CONTEXTS", 0);
  int number = device + (contexts > 1 ? SIM_SECOND_CONTEXT : 0);
  int error = contexts ? sim_open_context(device) : NOT_SUPPORTED;
  *context = sim_context_handle(number);
  if (!error)
    error = sim_select(device);
  if (!error)
    sim_set_current(number);
  return error;
}

ANSWER(cuCtxDestroy_v2, SIM_OK)

/* None of libgomp's kernels runs. */
ANSWER(cuEventElapsedTime, NOT_SUPPORTED)
ANSWER(cuFuncGetAttribute, NOT_SUPPORTED)
ANSWER(cuLinkAddData, NOT_SUPPORTED)
ANSWER(cuLinkComplete, NOT_SUPPORTED)
ANSWER(cuLinkCreate, NOT_SUPPORTED)
ANSWER(cuLinkDestroy, NOT_SUPPORTED)
ANSWER(cuMemAllocHost_v2, NOT_SUPPORTED)
ANSWER(cuMemFreeHost, NOT_SUPPORTED)
ANSWER(cuMemGetInfo_v2, NOT_SUPPORTED)
ANSWER(cuMemHostGetDevicePointer_v2, NOT_SUPPORTED)
ANSWER(cuModuleGetGlobal_v2, NOT_SUPPORTED)
ANSWER(cuModuleLoad, NOT_SUPPORTED)
ANSWER(cuModuleUnload, NOT_SUPPORTED)

ANSWER(cuCtxSynchronize, SIM_OK)
ANSWER(cuEventSynchronize, SIM_OK)
ANSWER(cuStreamQuery, SIM_OK)
ANSWER(cuStreamWaitEvent, SIM_OK)

/* The stream that follows in the asynchronous calls is not needed: driver copies land at once. */
#define COPY(call)                                                                                 \
  int call(void *to, const void *from, size_t size);                                               \
  int call(void *to, const void *from, size_t size) {                                              \
    SIM_ENTER(#call);                                                                              \
    return sim_driver_copy(to, from, size);                                                        \
  }

COPY(cuMemcpy)
COPY(cuMemcpyDtoH_v2)
COPY(cuMemcpyDtoHAsync_v2)
COPY(cuMemcpyHtoDAsync_v2)
