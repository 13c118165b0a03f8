/* The CUDA calls of staging. Contexts are switched through the driver, since cudaSetDevice cannot
 * be undone in a thread that had none. */
#include "device/cuda_calls.h"

#include "base/text.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>

#define CALL(function, error, ...) ru_cuda_succeeded(#function, function(__VA_ARGS__), error)

static struct {
  CUresult (*get_attributes)(unsigned, CUpointer_attribute *, void **, CUdeviceptr);
  CUresult (*get_current_device)(CUdevice *);
  CUresult (*get_device)(CUdevice *, int);
  CUresult (*retain)(CUcontext *, CUdevice);
  CUresult (*release)(CUdevice);
  CUresult (*push)(CUcontext);
  CUresult (*pop)(CUcontext *);
} driver;

/* Loading the driver does not start it. It stays loaded, since these pointers lead into it. */
static void load_driver(void) {
  void *library = dlopen(ru_nvidia.driver_library, RTLD_LAZY);
  if (library && RU_FIND_FUNCTION(driver.get_current_device, library, "cuCtxGetDevice") &&
      RU_FIND_FUNCTION(driver.get_device, library, "cuDeviceGet") &&
      RU_FIND_FUNCTION(driver.retain, library, "cuDevicePrimaryCtxRetain") &&
      RU_FIND_FUNCTION(driver.release, library, "cuDevicePrimaryCtxRelease_v2") &&
      RU_FIND_FUNCTION(driver.push, library, "cuCtxPushCurrent_v2") &&
      RU_FIND_FUNCTION(driver.pop, library, "cuCtxPopCurrent_v2"))
    RU_FIND_FUNCTION(driver.get_attributes, library, "cuPointerGetAttributes");
}

ru_pointer_info ru_device_locate(const void *pointer) {
  enum { POOL_HANDLE = 17 }; /* new in 11.3, so an older driver is asked again without it */
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  static CUpointer_attribute wanted[] = {
      CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
      CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, (CUpointer_attribute)POOL_HANDLE};
  pthread_once(&once, load_driver);
  unsigned type = 0;
  unsigned is_managed = 0;
  int device = -1;
  void *pool = NULL;
  void *answers[] = {&type, &is_managed, &device, (void *)&pool};
  if (driver.get_attributes &&
      driver.get_attributes(RU_COUNT(wanted), wanted, answers, (uintptr_t)pointer) ==
          CUDA_ERROR_INVALID_VALUE)
    driver.get_attributes(RU_COUNT(wanted) - 1, wanted, answers, (uintptr_t)pointer);
  return (ru_pointer_info){type == CU_MEMORYTYPE_DEVICE && !is_managed ? device : -1, pool != NULL};
}

/* A device's handle never changes, so the driver is asked for it only once. */
static CUresult get_handle(CUdevice *handle, int ordinal) {
  enum { KEPT = 16 };
  static struct {
    atomic_bool is_known;
    _Atomic CUdevice handle;
  } kept[KEPT];
  if (ordinal < KEPT && kept[ordinal].is_known) {
    *handle = kept[ordinal].handle;
    return CUDA_SUCCESS;
  }
  CUresult code = driver.get_device(handle, ordinal);
  if (code == CUDA_SUCCESS && ordinal < KEPT) {
    kept[ordinal].handle = *handle;
    kept[ordinal].is_known = true;
  }
  return code;
}

/* The program has memory on this device, so its primary context exists already. */
bool ru_device_enter(int ordinal, ru_device_visit *visit, ru_device_error *error) {
  CUdevice current = -1;
  CUcontext context = NULL;
  *visit = (ru_device_visit){0};
  CUresult code = get_handle(&visit->saved, ordinal);
  if (code == CUDA_SUCCESS && driver.get_current_device(&current) == CUDA_SUCCESS &&
      current == visit->saved)
    return true;
  if (code == CUDA_SUCCESS)
    code = driver.retain(&context, visit->saved);
  if (code == CUDA_SUCCESS) {
    code = driver.push(context);
    if (code != CUDA_SUCCESS)
      driver.release(visit->saved);
  }
  visit->has_switched = code == CUDA_SUCCESS;
  /* The driver and the runtime number their errors alike. */
  return ru_cuda_succeeded("cuCtxPushCurrent", (cudaError_t)code, error);
}

void ru_device_leave(const ru_device_visit *visit) {
  CUcontext context = NULL;
  if (visit->has_switched && driver.pop(&context) == CUDA_SUCCESS)
    driver.release(visit->saved);
}

bool ru_device_queue_copy(ru_rows to, ru_rows from, size_t bytes, size_t rows,
                          ru_device_error *error) {
  if (rows == 1)
    return CALL(cudaMemcpyAsync, error, to.first, from.first, bytes, cudaMemcpyDefault, NULL);
  return CALL(cudaMemcpy2DAsync, error, to.first, to.pitch, from.first, from.pitch, bytes, rows,
              cudaMemcpyDefault, NULL);
}

bool ru_device_wait_for_copies(ru_device_error *error) {
  return CALL(cudaStreamSynchronize, error, NULL);
}

bool ru_device_pin(void *memory, size_t bytes, ru_device_error *error) {
  return CALL(cudaHostRegister, error, memory, bytes, cudaHostRegisterPortable);
}

void ru_device_unpin(void *memory) {
  ru_device_error ignored;
  (void)CALL(cudaHostUnregister, &ignored, memory);
}
