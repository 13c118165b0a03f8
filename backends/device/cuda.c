/* The CUDA runtime, 11 to 13. */
#include "device/cuda_calls.h"

#include "base/symbol.h"
#include "base/text.h"

#include <ctype.h>
#include <pthread.h>
#include <string.h>

const ru_vendor *const ru_backend = &ru_nvidia;

/* Early CUDA 11 headers lack these names. */
enum { ERROR_STUB_LIBRARY = 34, ERROR_MPS_FIRST = 805, ERROR_MPS_LAST = 810 };

static int driver_version(void) {
  int version = 0;
  return cudaDriverGetVersion(&version) == cudaSuccess ? version : 0;
}

static ru_device_error classify(int code) {
  if (code >= ERROR_MPS_FIRST && code <= ERROR_MPS_LAST)
    return (ru_device_error){.cause = "the MPS server cannot be used",
                             .remedy =
                                 "Point CUDA_MPS_PIPE_DIRECTORY at the folder of a running MPS "
                                 "daemon that this process can reach, or run without MPS."};
  switch (code) {
  case cudaErrorInsufficientDriver:
    if (driver_version() > 0)
      return (ru_device_error){.fault = RU_FAULT_OLD_DRIVER};
    return (ru_device_error){
        .cause = "no GPU driver is installed",
        .remedy = "Run on a GPU node. A container needs the host's driver passed in."};
  case ERROR_STUB_LIBRARY:
    return (ru_device_error){
        .cause = "the driver library that was loaded is a stub",
        .remedy =
            "Take the toolkit's stubs folder out of LD_LIBRARY_PATH and the program's run path."};
  case cudaErrorSystemDriverMismatch:
  case cudaErrorCompatNotSupportedOnDevice:
    return (ru_device_error){.cause = "the driver library does not match the kernel's driver",
                             .remedy = "Take compatibility libraries out of LD_LIBRARY_PATH; after "
                                       "a driver update, restart the node."};
  case cudaErrorSystemNotReady:
    return (ru_device_error){
        .cause = "the node's GPUs are not ready",
        .remedy = "Ask the administrator whether the fabric manager runs on this node."};
  case cudaErrorNoDevice:
    return (ru_device_error){.fault = RU_FAULT_NO_DEVICE};
  case cudaErrorDevicesUnavailable:
    return (ru_device_error){RU_FAULT_UNAVAILABLE,
                             .remedy =
                                 "Check its compute mode and its other users with nvidia-smi."};
  case cudaErrorMemoryAllocation:
    return (ru_device_error){.fault = RU_FAULT_OUT_OF_MEMORY};
  default:
    return (ru_device_error){.fault = RU_FAULT_OTHER};
  }
}

bool ru_cuda_succeeded(const char *call, cudaError_t code, ru_device_error *error) {
  if (code == cudaSuccess)
    return true;
  *error = classify((int)code);
  RU_FORMAT(error->text, "%s: error %d, %s", call, (int)code, cudaGetErrorString(code));
  (void)cudaGetLastError(); /* clears it, or the program would take it for its own */
  return false;
}

#define CALL(function, error, ...)                                                                 \
  ru_cuda_succeeded(#function, RU_GPU_CALL(function, __VA_ARGS__), error)

static ru_cuda_functions functions;
static bool has_driver;

/* It stays loaded, since the functions are in it. */
static void load_driver(void) {
  void *library = dlopen(ru_nvidia.driver_library, RTLD_LAZY);
  if (!library)
    return;
  RU_FIND_FUNCTION(functions.get_uuid, library, "cuDeviceGetUuid_v2");
  RU_FIND_FUNCTION(functions.get_id, library, "cuCtxGetId");
  RU_FIND_FUNCTION(functions.copy_batch, library, "cuMemcpyBatchAsync");
  has_driver =
      RU_FIND_FUNCTION(functions.get_device, library, "cuDeviceGet") &&
      RU_FIND_FUNCTION(functions.get_primary_state, library, "cuDevicePrimaryCtxGetState") &&
      RU_FIND_FUNCTION(functions.retain_primary, library, "cuDevicePrimaryCtxRetain") &&
      RU_FIND_FUNCTION(functions.get_current, library, "cuCtxGetCurrent") &&
      RU_FIND_FUNCTION(functions.get_current_device, library, "cuCtxGetDevice") &&
      RU_FIND_FUNCTION(functions.push, library, "cuCtxPushCurrent_v2") &&
      RU_FIND_FUNCTION(functions.pop, library, "cuCtxPopCurrent_v2") &&
      RU_FIND_FUNCTION(functions.get_attributes, library, "cuPointerGetAttributes");
}

const ru_cuda_functions *ru_cuda_driver(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load_driver);
  return has_driver ? &functions : NULL;
}

bool ru_device_start(int *count, ru_device_error *error) {
  *count = 0;
  return CALL(cudaGetDeviceCount, error, count) &&
         ru_cuda_succeeded("cudaGetDeviceCount", *count > 0 ? cudaSuccess : cudaErrorNoDevice,
                           error);
}

/* As nvidia-smi prints it. Only the driver's call is documented to tell MIG slices apart. */
static void describe_uuid(int ordinal, const struct cudaDeviceProp *properties, ru_device *device) {
  const ru_cuda_functions *driver = ru_cuda_driver();
  CUuuid uuid;
  CUdevice handle;
  if (!driver || !driver->get_uuid || driver->get_device(&handle, ordinal) != CUDA_SUCCESS ||
      driver->get_uuid(&uuid, handle) != CUDA_SUCCESS)
    uuid = properties->uuid;
  bool slice = memcmp(&uuid, &properties->uuid, sizeof uuid) != 0 || strstr(device->name, " MIG ");
  RU_FORMAT(device->uuid, "%s-%s", slice ? "MIG" : "GPU",
            ru_uuid_to_text((const unsigned char *)uuid.bytes).text);
}

bool ru_device_describe(int ordinal, ru_device *device, ru_device_error *error) {
  struct cudaDeviceProp properties;
  int mode = cudaComputeModeDefault;
  if (!CALL(cudaGetDeviceProperties, error, &properties, ordinal) ||
      !CALL(cudaDeviceGetAttribute, error, &mode, cudaDevAttrComputeMode, ordinal) ||
      !CALL(cudaDeviceGetPCIBusId, error, device->pci, (int)sizeof device->pci, ordinal))
    return false;
  for (char *letter = device->pci; *letter; letter++)
    *letter = (char)tolower((unsigned char)*letter);
  RU_FORMAT(device->name, "%s", properties.name);
  RU_FORMAT(device->architecture, "sm_%d%d", properties.major, properties.minor);
  describe_uuid(ordinal, &properties, device);
  device->major = properties.major;
  device->minor = properties.minor;
  device->memory_bytes = properties.totalGlobalMem;
  device->integrated = properties.integrated != 0;
  if (mode != cudaComputeModeDefault)
    device->mode = mode == cudaComputeModeProhibited ? RU_MODE_PROHIBITED : RU_MODE_EXCLUSIVE;
  return true;
}

void ru_device_versions(char *text, size_t capacity) {
  /* The header's version, since the runtime tells its own only with a working driver. */
  ru_format(text, capacity, "CUDA %d.%d", CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
  int driver = driver_version();
  if (driver > 0)
    ru_append(text, capacity, ", driver %d.%d", driver / 1000, driver % 1000 / 10);
}

int ru_device_current(void) {
  int ordinal = -1;
  ru_device_error ignored;
  if (!CALL(cudaGetDevice, &ignored, &ordinal))
    return -1;
  CUcontext context = NULL;
  if (ordinal == 0 && ru_cuda_driver())
    ru_cuda_driver()->get_current(&context);
  return ordinal > 0 || context ? ordinal : -1;
}

bool ru_device_has_context(int ordinal) {
  const ru_cuda_functions *driver = ru_cuda_driver();
  CUdevice handle;
  unsigned flags = 0;
  int active = 0;
  return driver && driver->get_device(&handle, ordinal) == CUDA_SUCCESS &&
         driver->get_primary_state(handle, &flags, &active) == CUDA_SUCCESS && active;
}

bool ru_device_may_have_started(void) {
  return false;
}

bool ru_device_bind(int ordinal, ru_device_error *error) {
  int version = 0;
  size_t free_bytes = 0;
  size_t total_bytes = 0;
  /* CUDA 11 makes the context only when a call needs one. The usual cudaFree(NULL) will not do:
   * MPICH before 4.2 intercepts it, and crashes if MPI has not started. */
  return CALL(cudaSetDevice, error, ordinal) && CALL(cudaRuntimeGetVersion, error, &version) &&
         (version >= 12000 || CALL(cudaMemGetInfo, error, &free_bytes, &total_bytes));
}

bool ru_device_free_memory(size_t *free_bytes, size_t *total_bytes, ru_device_error *error) {
  return CALL(cudaMemGetInfo, error, free_bytes, total_bytes);
}

static bool synchronise(ru_device_error *error) {
  return ru_cuda_succeeded("cudaDeviceSynchronize", RU_GPU_CALL(cudaDeviceSynchronize, ), error);
}

bool ru_device_allocate(ru_allocation kind, size_t bytes, void **memory, ru_device_error *error) {
  switch (kind) {
  case RU_ALLOCATE_MANAGED:
    return CALL(cudaMallocManaged, error, memory, bytes, cudaMemAttachGlobal);
  case RU_ALLOCATE_POOL:
#if CUDART_VERSION >= 11020
    return CALL(cudaMallocAsync, error, memory, bytes, NULL) && synchronise(error);
#else
    return ru_cuda_succeeded("cudaMallocAsync", cudaErrorNotSupported, error);
#endif
  case RU_ALLOCATE_PINNED:
    return CALL(cudaMallocHost, error, memory, bytes);
  default:
    return CALL(cudaMalloc, error, memory, bytes);
  }
}

void ru_device_release(ru_allocation kind, void *memory) {
  ru_device_error ignored;
  if (kind == RU_ALLOCATE_PINNED)
    (void)CALL(cudaFreeHost, &ignored, memory);
  else if (CALL(cudaFree, &ignored, memory) && kind == RU_ALLOCATE_POOL)
    (void)synchronise(&ignored); /* a pool gives memory back when the device is synchronised */
}

bool ru_device_copy(void *target, const void *source, size_t bytes, ru_device_error *error) {
  /* cudaMemcpy ignores non-blocking streams, and may return before its bytes reach the device. */
  return synchronise(error) && CALL(cudaMemcpy, error, target, source, bytes, cudaMemcpyDefault) &&
         synchronise(error);
}
