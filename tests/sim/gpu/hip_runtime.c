#include "streams.h"

#include <hip/hip_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Without a driver HIP says "no device", and still gives a driver version. */
int sim_driver_error(void) {
  return sim_number("SIM_DRIVER_VERSION", HIP_VERSION) == 0 ? SIM_NO_DEVICE : SIM_OK;
}

hipError_t hipInit(unsigned flags) {
  (void)flags;
  return sim_result(sim_enter(__func__));
}

hipError_t hipDriverGetVersion(int *version) {
  *version = sim_driver_error() ? HIP_VERSION : (int)sim_number("SIM_DRIVER_VERSION", HIP_VERSION);
  return sim_result(sim_injected_error(__func__));
}

hipError_t hipRuntimeGetVersion(int *version) {
  *version = (int)sim_number("SIM_RUNTIME_VERSION", HIP_VERSION);
  return sim_result(sim_injected_error(__func__));
}

hipError_t hipGetDeviceCount(int *count) {
  int error = sim_enter(__func__);
  *count = error ? 0 : sim_device_count();
  return sim_result(error);
}

static int enter_device(const char *call, int device) {
  int error = sim_enter(call);
  return sim_result(error || sim_device_at(device) ? error : SIM_INVALID_DEVICE);
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int ordinal) {
  int error = enter_device("hipGetDeviceProperties", ordinal); /* HIP 6 renames it by a macro */
  if (error)
    return error;
  const sim_device *device = sim_device_at(ordinal);
  *properties = (hipDeviceProp_t){.totalGlobalMem = device->memory,
                                  .major = device->major,
                                  .minor = device->minor,
                                  .integrated = device->integrated,
                                  .pciDomainID = (int)device->pci_domain,
                                  .pciBusID = (int)device->pci_bus,
                                  .pciDeviceID = (int)device->pci_device,
                                  .multiProcessorCount = SIM_PROCESSORS,
                                  .warpSize = 64,
                                  .maxThreadsPerBlock = SIM_THREADS_PER_BLOCK,
                                  .maxThreadsPerMultiProcessor = SIM_THREADS_PER_PROCESSOR,
                                  .maxGridSize = {SIM_LARGEST_GRID, 65535, 65535},
                                  .maxThreadsDim = {1024, 1024, 1024},
                                  .regsPerBlock = SIM_REGISTERS,
                                  .sharedMemPerBlock = SIM_SHARED_BYTES,
                                  .maxSharedMemoryPerMultiProcessor = SIM_SHARED_BYTES,
                                  .managedMemory = 1};
  snprintf(properties->name, sizeof properties->name, "%s", device->name);
  snprintf(properties->gcnArchName, sizeof properties->gcnArchName, "%s", device->architecture);
#if HIP_VERSION_MAJOR >= 6
  memcpy(&properties->uuid, device->uuid, SIM_UUID_BYTES);
#endif
  return hipSuccess;
}

hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int device) {
  int error = enter_device(__func__, device);
  if (error)
    return error;
  if (attribute == hipDeviceAttributeIntegrated)
    *value = sim_device_at(device)->integrated;
  else
    *value = attribute == hipDeviceAttributeManagedMemory;
  return hipSuccess;
}

hipError_t hipDeviceGetPCIBusId(char *text, int size, int device) {
  int error = enter_device(__func__, device);
  if (!error)
    snprintf(text, (size_t)size, "%s", sim_device_at(device)->pci);
  return error;
}

hipError_t hipDeviceGet(hipDevice_t *device, int ordinal) {
  *device = ordinal;
  return enter_device(__func__, ordinal);
}

#if HIP_VERSION >= 50200000
hipError_t hipDeviceGetUuid(hipUUID *uuid, hipDevice_t device) {
  int error = enter_device(__func__, device);
  if (!error)
    memcpy(uuid, sim_device_at(device)->uuid, SIM_UUID_BYTES);
  return error;
}
#endif

/* HIP has no contexts. Here a device counts as having one as soon as a thread has chosen it. */
hipError_t hipSetDevice(int device) {
  SIM_ENTER(__func__);
  int error = sim_select(device);
  return sim_result(error ? error : sim_use_context());
}

hipError_t hipGetDevice(int *device) {
  SIM_ENTER(__func__);
  *device = sim_current_device() < 0 ? 0 : sim_current_device();
  return hipSuccess;
}

hipError_t hipMemGetInfo(size_t *free_bytes, size_t *total) {
  SIM_ENTER(__func__);
  int error = sim_use_context();
  if (error)
    return sim_result(error);
  *total = sim_device_at(sim_current_device())->memory;
  *free_bytes = sim_free_bytes(sim_current_device());
  return hipSuccess;
}

hipError_t hipMalloc(void **pointer, size_t size) {
  SIM_ENTER(__func__);
  return sim_result(sim_allocate(pointer, size, SIM_PLAIN));
}

hipError_t hipMallocManaged(void **pointer, size_t size, unsigned flags) {
  (void)flags;
  SIM_ENTER(__func__);
  return sim_result(sim_allocate(pointer, size, SIM_MANAGED));
}

hipError_t hipHostMalloc(void **pointer, size_t size, unsigned flags) {
  (void)flags;
  SIM_ENTER(__func__);
  return sim_result(sim_allocate(pointer, size, SIM_PINNED));
}

hipError_t hipFree(void *pointer) {
  SIM_ENTER(__func__);
  return sim_result(sim_free(pointer, SIM_PLAIN | SIM_POOL | SIM_MANAGED));
}

hipError_t hipHostFree(void *pointer) {
  SIM_ENTER(__func__);
  return sim_result(sim_free(pointer, SIM_PINNED));
}

#if HIP_VERSION >= 50200000
hipError_t hipMallocAsync(void **pointer, size_t size, hipStream_t stream) {
  (void)stream;
  SIM_ENTER(__func__);
  return sim_result(sim_allocate(pointer, size, SIM_POOL));
}

hipError_t hipFreeAsync(void *pointer, hipStream_t stream) {
  (void)stream;
  SIM_ENTER(__func__);
  return sim_result(sim_free(pointer, SIM_PLAIN | SIM_POOL));
}
#endif

hipError_t hipMemcpy(void *to, const void *from, size_t size, hipMemcpyKind kind) {
  (void)kind;
  SIM_ENTER(__func__);
  return sim_result(sim_copy(to, from, size));
}

hipError_t hipMemset(void *to, int value, size_t size) {
  SIM_ENTER(__func__);
  return sim_result(sim_fill(to, value, size, NULL));
}

static char *with_offset_twice(const void *pointer) {
  sim_allocation memory;
  bool is_pinned = sim_lookup(pointer, &memory) && memory.kind == SIM_PINNED;
  return (char *)pointer + (is_pinned ? (const char *)pointer - memory.base : 0);
}

/* Unless it is told the direction, an old ROCm adds the offset into pinned memory twice. */
hipError_t hipMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                            size_t size, size_t rows, hipMemcpyKind kind, hipStream_t stream) {
  SIM_ENTER(__func__);
  if (kind == hipMemcpyDefault && sim_is_old_rocm()) {
    to = with_offset_twice(to);
    from = with_offset_twice(from);
  }
  return sim_result(
      sim_queue_copy((sim_rows){to, to_pitch, from, from_pitch, size, rows}, kind, stream));
}

/* ROCm 7.1 has this, and refuses attributes. */
int hipMemcpyBatchAsync(void **to, void **from, size_t *sizes, size_t count, void *attributes,
                        const size_t *firsts, size_t attribute_count, size_t *failed, void *stream);
int hipMemcpyBatchAsync(void **to, void **from, size_t *sizes, size_t count, void *attributes,
                        const size_t *firsts, size_t attribute_count, size_t *failed,
                        void *stream) {
  SIM_ENTER(__func__);
  *failed = SIZE_MAX;
  return sim_result(attributes || firsts || attribute_count > 0
                        ? SIM_INVALID_VALUE
                        : sim_queue_batch(to, from, sizes, count, stream));
}

/* No capture forbids this wait. */
hipError_t hipMemcpyWithStream(void *to, const void *from, size_t size, hipMemcpyKind kind,
                               hipStream_t handle) {
  SIM_ENTER(__func__);
  sim_stream *stream = NULL;
  int error = sim_find_stream(handle, &stream);
  if (!error)
    error = sim_queue_copy(sim_one_row(to, from, size), kind, handle);
  if (!error)
    sim_wait_for_stream(stream);
  return sim_result(error);
}

hipError_t hipDeviceGetStreamPriorityRange(int *lowest, int *highest) {
  SIM_ENTER(__func__);
  *lowest = 1;
  *highest = -1;
  return hipSuccess;
}

hipError_t hipStreamCreateWithPriority(hipStream_t *stream, unsigned flags, int priority) {
  hipError_t error = hipStreamCreateWithFlags(stream, flags);
  if (!error && priority != 0)
    ((sim_stream *)*stream)->queue = 0;
  return error;
}

hipError_t hipHostRegister(void *pointer, size_t size, unsigned flags) {
  (void)flags;
  SIM_ENTER(__func__);
  return sim_result(sim_register(pointer, size));
}

hipError_t hipHostUnregister(void *pointer) {
  SIM_ENTER(__func__);
  return sim_result(sim_free(pointer, SIM_PINNED));
}

hipError_t hipFuncGetAttributes(hipFuncAttributes *attributes, const void *kernel) {
  (void)kernel;
  SIM_ENTER(__func__);
  *attributes = (hipFuncAttributes){.maxThreadsPerBlock = SIM_THREADS_PER_BLOCK,
                                    .maxDynamicSharedSizeBytes = SIM_SHARED_BYTES,
                                    .numRegs = 32};
  return hipSuccess;
}

hipError_t hipDeviceReset(void) {
  SIM_ENTER(__func__);
  return sim_result(sim_reset());
}

static bool has_xnack(void) {
  static _Thread_local int known = -1; /* looking it up would be most of a query's time */
  if (known < 0)
    known = sim_number("SIM_XNACK", 0) != 0;
  return known;
}

static void hang_at_exit(void) {
  sim_die("HIP would hang at exit", "it was asked about memory that HSA had allocated");
}

/* For memory that it has not allocated but can reach, HIP answers with one block that covers all
 * addresses, on device 0. With XNACK, ROCm 5.6 can reach any host memory. */
static bool look_up(const void *pointer, sim_allocation *memory) {
  sim_tally(SIM_POINTER_QUERIES, 1);
  bool is_known = sim_lookup(pointer, memory);
  if (is_known ? memory->kind != SIM_OFFLOAD : !has_xnack())
    return is_known;
  if (is_known && memory->device != 0 && atexit(hang_at_exit) != 0)
    hang_at_exit();
  *memory = (sim_allocation){.size = SIZE_MAX, .kind = SIM_PLAIN};
  return true;
}

hipError_t hipMemGetAddressRange(hipDeviceptr_t *base, size_t *size, hipDeviceptr_t pointer) {
  SIM_ENTER(__func__);
  sim_allocation memory;
  if (!look_up(pointer, &memory))
    return sim_result(hipErrorNotFound);
  *base = memory.base;
  *size = memory.size;
  return hipSuccess;
}

hipError_t hipPointerGetAttribute(void *value, hipPointer_attribute attribute,
                                  hipDeviceptr_t pointer) {
  SIM_ENTER(__func__);
  sim_allocation memory;
  if (attribute != HIP_POINTER_ATTRIBUTE_BUFFER_ID || !look_up(pointer, &memory))
    return sim_result(SIM_INVALID_VALUE);
  *(uint32_t *)value = (uint32_t)memory.event;
  return hipSuccess;
}

hipError_t hipPointerGetAttributes(hipPointerAttribute_t *out, const void *pointer) {
  SIM_ENTER(__func__);
  memset(out, 0, sizeof *out);
  sim_allocation memory;
  if (!look_up(pointer, &memory))
    return sim_result(HIP_VERSION_MAJOR >= 6 ? SIM_OK : SIM_INVALID_VALUE);
  hipMemoryType type = memory.kind == SIM_PINNED ? hipMemoryTypeHost : hipMemoryTypeDevice;
#if HIP_VERSION_MAJOR >= 6
  out->type = memory.kind == SIM_MANAGED ? hipMemoryTypeManaged : type;
#else
  out->memoryType = type;
#endif
  out->device = memory.device;
  out->devicePointer = (void *)pointer;
  out->isManaged = memory.kind == SIM_MANAGED;
  return hipSuccess;
}

/* hipGetErrorName and hipGetErrorString need no driver, so the real runtime answers them. */
hipError_t hipGetLastError(void) {
  return sim_take_last_error();
}
