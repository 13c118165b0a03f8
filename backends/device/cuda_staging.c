/* The CUDA calls of staging. Contexts are switched through the driver, since cudaSetDevice cannot
 * be undone in a thread that had none. */
#include "device/cuda_calls.h"

#include "base/text.h"

#define CALL(function, error, ...) ru_cuda_succeeded(#function, function(__VA_ARGS__), error)

/* Memory from a pool or from cuMemCreate belongs to no context. UCX goes by that too, since some
 * drivers deny that even cudaMalloc's memory has an IPC handle. */
ru_pointer_info ru_device_locate(const void *pointer) {
  enum { POOL_HANDLE = 17 }; /* new in 11.3, so an older driver is asked again without it */
  static CUpointer_attribute wanted[] = {
      CU_POINTER_ATTRIBUTE_MEMORY_TYPE,      CU_POINTER_ATTRIBUTE_IS_MANAGED,
      CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,   CU_POINTER_ATTRIBUTE_CONTEXT,
      CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE,
      (CUpointer_attribute)POOL_HANDLE};
  const ru_cuda_functions *driver = ru_cuda_driver();
  ru_pointer_info found = {0};
  unsigned type = 0;
  unsigned is_managed = 0;
  void *pool = NULL;
  void *answers[] = {&type,        &is_managed,  &found.device, (void *)&found.context,
                     &found.start, &found.bytes, (void *)&pool};
  if (driver && driver->get_attributes(RU_COUNT(wanted), wanted, answers, (uintptr_t)pointer) ==
                    CUDA_ERROR_INVALID_VALUE)
    driver->get_attributes(RU_COUNT(wanted) - 1, wanted, answers, (uintptr_t)pointer);
  if (is_managed)
    found.kind = RU_MANAGED_MEMORY;
  else if (type == CU_MEMORYTYPE_DEVICE && pool)
    found.kind = RU_POOL_MEMORY;
  else if (type == CU_MEMORYTYPE_DEVICE)
    found.kind = found.context ? RU_PLAIN_MEMORY : RU_MAPPED_MEMORY;
  return found;
}

/* Any context of its device can copy memory that has none. The primary one is never released, since
 * that could destroy it together with staging's stream. */
static CUresult find_context(const ru_pointer_info *memory, CUcontext *context) {
  const ru_cuda_functions *driver = ru_cuda_driver();
  CUdevice device = -1;
  CUdevice current = -1;
  *context = memory->context;
  if (*context)
    return CUDA_SUCCESS;
  CUresult code = driver->get_device(&device, memory->device < 0 ? 0 : memory->device);
  if (code != CUDA_SUCCESS)
    return code;
  if (driver->get_current_device(&current) == CUDA_SUCCESS && current == device)
    return driver->get_current(context);
  return driver->retain_primary(context, device);
}

uint64_t ru_device_context_id(const ru_pointer_info *memory) {
  const ru_cuda_functions *driver = ru_cuda_driver();
  CUcontext context = NULL;
  unsigned long long id = 0;
  bool is_known = driver && driver->get_id && find_context(memory, &context) == CUDA_SUCCESS &&
                  driver->get_id(context, &id) == CUDA_SUCCESS;
  return is_known ? id + 1 : 0;
}

static int exchange_capture_mode(int mode) {
  enum cudaStreamCaptureMode exchanged = (enum cudaStreamCaptureMode)mode;
  (void)cudaThreadExchangeStreamCaptureMode(&exchanged);
  return (int)exchanged;
}

bool ru_device_enter(const ru_pointer_info *memory, ru_device_scope *scope,
                     ru_device_error *error) {
  CUcontext context = NULL;
  CUresult code = find_context(memory, &context);
  scope->device = memory->device;
  if (code == CUDA_SUCCESS)
    code = ru_cuda_driver()->push(context);
  if (code == CUDA_SUCCESS)
    scope->capture_mode = exchange_capture_mode(cudaStreamCaptureModeRelaxed);
  /* The driver and the runtime number their errors alike. */
  return ru_cuda_succeeded("cuCtxPushCurrent", (cudaError_t)code, error);
}

void ru_device_leave(const ru_device_scope *scope) {
  CUcontext context = NULL;
  exchange_capture_mode(scope->capture_mode);
  ru_cuda_driver()->pop(&context);
}

/* A batch hands the GPU the host's addresses. Where that cannot use them, as under WSL, the batch
 * would be accepted and then ruin the context. */
bool ru_device_create_stream(ru_device_scope *scope, ru_device_error *error) {
  int uses_host_addresses = 0;
  scope->stream.takes_batches = ru_cuda_driver()->copy_batch &&
                                CALL(cudaDeviceGetAttribute, error, &uses_host_addresses,
                                     cudaDevAttrCanUseHostPointerForRegisteredMem, scope->device) &&
                                uses_host_addresses;
  return CALL(cudaStreamCreateWithFlags, error, (cudaStream_t *)&scope->stream.handle,
              scope->stream.is_nonblocking ? cudaStreamNonBlocking : cudaStreamDefault);
}

bool ru_device_queue_copy(const ru_device_scope *scope, ru_device_rows rows,
                          ru_device_error *error) {
  enum cudaMemcpyKind direction = rows.to_device ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost;
  if (rows.count == 1)
    return CALL(cudaMemcpyAsync, error, rows.to, rows.from, rows.bytes, direction,
                scope->stream.handle);
  return CALL(cudaMemcpy2DAsync, error, rows.to, rows.to_pitch, rows.from, rows.from_pitch,
              rows.bytes, rows.count, direction, scope->stream.handle);
}

bool ru_device_queue_batch(const ru_device_scope *scope, ru_device_batch *batch) {
  enum { READ_IN_STREAM_ORDER = 1 };
  int attributes[6] = {READ_IN_STREAM_ORDER}; /* a CUmemcpyAttributes, which older headers lack */
  return ru_cuda_driver()->copy_batch(batch->to, batch->from, batch->bytes, batch->count,
                                      attributes, &(size_t){0}, 1, &(size_t){0},
                                      scope->stream.handle) == CUDA_SUCCESS;
}

bool ru_device_wait_for_copies(const ru_device_scope *scope, ru_device_error *error) {
  return CALL(cudaStreamSynchronize, error, scope->stream.handle);
}

void ru_device_wait_for_all(const ru_device_scope *scope) {
  (void)scope;
  ru_device_error ignored;
  (void)ru_cuda_succeeded("cudaDeviceSynchronize", cudaDeviceSynchronize(), &ignored);
}

const char ru_device_how_to_wait[] = "cudaStreamSynchronize on its stream";

bool ru_device_pin(const ru_device_scope *scope, void *memory, size_t bytes) {
  (void)scope;
  ru_device_error ignored;
  return CALL(cudaHostRegister, &ignored, memory, bytes, cudaHostRegisterPortable);
}
