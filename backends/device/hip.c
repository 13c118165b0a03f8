/* The HIP runtime on AMD GPUs, 5 to 7. */
#include "device/hip_calls.h"

#include "base/symbol.h"
#include "base/text.h"

#define HAVE_HIP_5_2 (HIP_VERSION_MAJOR > 5 || HIP_VERSION_MINOR >= 2)

const ru_vendor *const ru_backend = &ru_amd;

static ru_device_fault classify(hipError_t code) {
  if (code == hipErrorNoDevice)
    return RU_FAULT_NO_DEVICE;
  if (code == hipErrorInsufficientDriver)
    return RU_FAULT_OLD_DRIVER;
  return code == hipErrorOutOfMemory ? RU_FAULT_OUT_OF_MEMORY : RU_FAULT_OTHER;
}

bool ru_hip_succeeded(const char *call, hipError_t code, ru_device_error *error) {
  if (code == hipSuccess)
    return true;
  *error = (ru_device_error){.fault = classify(code)};
  RU_FORMAT(error->text, "%s: error %d, %s", call, (int)code, hipGetErrorString(code));
  (void)hipGetLastError(); /* HIP 7 keeps an error until someone reads it */
  return false;
}

#define CALL(function, error, ...)                                                                 \
  ru_hip_succeeded(#function, RU_GPU_CALL(function, __VA_ARGS__), error)

bool ru_device_start(int *count, ru_device_error *error) {
  *count = 0;
  hipError_t code = RU_GPU_CALL(hipInit, 0);
  if (!ru_hip_succeeded("hipInit", code, error)) {
    /* HIP 5 says "invalid device" when there is none. */
    bool none = code == hipErrorNoDevice || code == hipErrorInvalidDevice;
    error->fault = none ? RU_FAULT_NO_DEVICE : RU_FAULT_RUNTIME_DEAD;
    error->remedy = none ? NULL : "Check the node's GPUs with rocminfo, inside the job.";
    return false;
  }
  return CALL(hipGetDeviceCount, error, count) &&
         ru_hip_succeeded("hipGetDeviceCount", *count > 0 ? hipSuccess : hipErrorNoDevice, error);
}

/* As ROCR_VISIBLE_DEVICES takes it. The bytes are hex digits, or "XX" for a device with no id. */
static void describe_uuid(int ordinal, ru_device *device) {
#if HAVE_HIP_5_2
  hipUUID uuid;
  ru_device_error ignored;
  if (CALL(hipDeviceGetUuid, &ignored, &uuid, ordinal) && uuid.bytes[0] && uuid.bytes[0] != 'X')
    RU_FORMAT(device->uuid, "GPU-%.16s", uuid.bytes);
#else
  (void)ordinal, (void)device;
#endif
}

bool ru_device_describe(int ordinal, ru_device *device, ru_device_error *error) {
  hipDeviceProp_t properties;
  if (!CALL(hipGetDeviceProperties, error, &properties, ordinal) ||
      !CALL(hipDeviceGetPCIBusId, error, device->pci, (int)sizeof device->pci, ordinal))
    return false;
  RU_FORMAT(device->name, "%s", properties.name);
  RU_FORMAT(device->architecture, "%s", properties.gcnArchName);
  describe_uuid(ordinal, device);
  device->major = properties.major;
  device->minor = properties.minor;
  device->memory_bytes = properties.totalGlobalMem;
  device->integrated = properties.integrated != 0;
  return true;
}

void ru_device_versions(char *text, size_t capacity) {
  int version = HIP_VERSION;
  ru_device_error ignored;
  (void)CALL(hipRuntimeGetVersion, &ignored, &version);
  ru_format(text, capacity, "HIP %d.%d", version / 10000000, version / 100000 % 100);
}

int ru_device_current(void) {
  int ordinal = -1;
  ru_device_error ignored;
  return CALL(hipGetDevice, &ignored, &ordinal) ? ordinal : -1;
}

bool ru_device_has_context(int ordinal) {
  (void)ordinal;
  return false;
}

/* HIP's own calls would start it. The HSA runtime beneath it refuses a query until it is started.
 */
bool ru_device_may_have_started(void) {
  enum { INFO_VERSION_MAJOR = 0, ERROR_NOT_INITIALIZED = 0x100B };
  int (*get_info)(int, void *);
  uint16_t version = 0;
  return !RU_FIND_FUNCTION(get_info, RTLD_DEFAULT, "hsa_system_get_info") ||
         get_info(INFO_VERSION_MAJOR, &version) != ERROR_NOT_INITIALIZED;
}

bool ru_device_bind(int ordinal, ru_device_error *error) {
  return CALL(hipSetDevice, error, ordinal);
}

bool ru_device_free_memory(size_t *free_bytes, size_t *total_bytes, ru_device_error *error) {
  return CALL(hipMemGetInfo, error, free_bytes, total_bytes);
}

static bool synchronise(ru_device_error *error) {
  return ru_hip_succeeded("hipDeviceSynchronize", RU_GPU_CALL(hipDeviceSynchronize, ), error);
}

bool ru_device_allocate(ru_allocation kind, size_t bytes, void **memory, ru_device_error *error) {
  switch (kind) {
  case RU_ALLOCATE_MANAGED:
    return CALL(hipMallocManaged, error, memory, bytes, hipMemAttachGlobal);
  case RU_ALLOCATE_POOL:
#if HAVE_HIP_5_2
    return CALL(hipMallocAsync, error, memory, bytes, NULL) && synchronise(error);
#else
    return ru_hip_succeeded("hipMallocAsync", hipErrorNotSupported, error);
#endif
  case RU_ALLOCATE_PINNED:
    return CALL(hipHostMalloc, error, memory, bytes, hipHostMallocDefault);
  default:
    return CALL(hipMalloc, error, memory, bytes);
  }
}

void ru_device_release(ru_allocation kind, void *memory) {
  ru_device_error ignored;
  if (kind == RU_ALLOCATE_PINNED)
    (void)CALL(hipHostFree, &ignored, memory);
#if HAVE_HIP_5_2
  else if (kind == RU_ALLOCATE_POOL)
    (void)(CALL(hipFreeAsync, &ignored, memory, NULL) && synchronise(&ignored));
#endif
  else
    (void)CALL(hipFree, &ignored, memory);
}

bool ru_device_copy(void *target, const void *source, size_t bytes, ru_device_error *error) {
  /* hipMemcpy ignores non-blocking streams, and may return before its bytes reach the device. */
  return synchronise(error) && CALL(hipMemcpy, error, target, source, bytes, hipMemcpyDefault) &&
         synchronise(error);
}
