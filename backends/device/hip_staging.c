/* The HIP calls of staging. */
#include "device/hip_calls.h"

#define CALL(function, error, ...) ru_hip_succeeded(#function, function(__VA_ARGS__), error)

/* HIP cannot tell which memory is from a pool. */
ru_pointer_info ru_device_locate(const void *pointer) {
  hipPointerAttribute_t answer;
  if (hipPointerGetAttributes(&answer, pointer) != hipSuccess) {
    (void)hipGetLastError(); /* before HIP 6, ordinary host memory is an error */
    return (ru_pointer_info){.device = -1};
  }
#if HIP_VERSION_MAJOR >= 6
  bool on_device = answer.type == hipMemoryTypeDevice;
#else
  bool on_device = answer.memoryType == hipMemoryTypeDevice;
#endif
  return (ru_pointer_info){.device = on_device && !answer.isManaged ? answer.device : -1};
}

bool ru_device_enter(int ordinal, ru_device_visit *visit, ru_device_error *error) {
  *visit = (ru_device_visit){0};
  if (!CALL(hipGetDevice, error, &visit->saved))
    return false;
  visit->has_switched = visit->saved != ordinal;
  return !visit->has_switched || CALL(hipSetDevice, error, ordinal);
}

void ru_device_leave(const ru_device_visit *visit) {
  ru_device_error ignored;
  if (visit->has_switched)
    (void)CALL(hipSetDevice, &ignored, visit->saved);
}

bool ru_device_queue_copy(ru_rows to, ru_rows from, size_t bytes, size_t rows,
                          ru_device_error *error) {
  if (rows == 1)
    return CALL(hipMemcpyAsync, error, to.first, from.first, bytes, hipMemcpyDefault, NULL);
  return CALL(hipMemcpy2DAsync, error, to.first, to.pitch, from.first, from.pitch, bytes, rows,
              hipMemcpyDefault, NULL);
}

bool ru_device_wait_for_copies(ru_device_error *error) {
  return CALL(hipStreamSynchronize, error, NULL);
}

bool ru_device_pin(void *memory, size_t bytes, ru_device_error *error) {
  return CALL(hipHostRegister, error, memory, bytes, hipHostRegisterPortable);
}

void ru_device_unpin(void *memory) {
  ru_device_error ignored;
  (void)CALL(hipHostUnregister, &ignored, memory);
}
