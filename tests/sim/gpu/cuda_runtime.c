#include "streams.h"

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <string.h>

static int runtime_version(void) {
  return (int)sim_number("SIM_RUNTIME_VERSION", CUDART_VERSION);
}

static int driver_version(void) {
  return (int)sim_number("SIM_DRIVER_VERSION", runtime_version());
}

int sim_driver_error(void) {
  return driver_version() / 1000 < runtime_version() / 1000 ? SIM_INSUFFICIENT_DRIVER : SIM_OK;
}

cudaError_t cudaDriverGetVersion(int *version) {
  *version = driver_version();
  return sim_result(sim_injected_error(__func__));
}

cudaError_t cudaRuntimeGetVersion(int *version) {
  *version = runtime_version();
  return sim_result(sim_injected_error(__func__));
}

/* As in the real runtime, most failures leave the count unwritten. */
cudaError_t cudaGetDeviceCount(int *count) {
  int error = sim_enter(__func__);
  if (error == SIM_OK || error == SIM_NO_DEVICE)
    *count = error ? 0 : sim_device_count();
  return sim_result(error);
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int ordinal) {
  SIM_ENTER("cudaGetDeviceProperties"); /* CUDA 12 renames this function by a macro */
  const sim_device *device = sim_device_at(ordinal);
  if (!device)
    return sim_result(SIM_INVALID_DEVICE);
  *properties = (struct cudaDeviceProp){.totalGlobalMem = device->memory,
                                        .major = device->major,
                                        .minor = device->minor,
                                        .integrated = device->integrated,
                                        .pciDomainID = (int)device->pci_domain,
                                        .pciBusID = (int)device->pci_bus,
                                        .pciDeviceID = (int)device->pci_device,
                                        .multiProcessorCount = SIM_PROCESSORS,
                                        .warpSize = 32,
                                        .maxThreadsPerBlock = SIM_THREADS_PER_BLOCK,
                                        .maxThreadsPerMultiProcessor = SIM_THREADS_PER_PROCESSOR,
                                        .maxBlocksPerMultiProcessor = 32,
                                        .maxGridSize = {SIM_LARGEST_GRID, 65535, 65535},
                                        .maxThreadsDim = {1024, 1024, 64},
                                        .regsPerBlock = SIM_REGISTERS,
                                        .regsPerMultiprocessor = SIM_REGISTERS,
                                        .sharedMemPerBlock = SIM_SHARED_BYTES,
                                        .sharedMemPerMultiprocessor = SIM_SHARED_BYTES,
                                        .unifiedAddressing = 1,
                                        .managedMemory = 1};
  snprintf(properties->name, sizeof properties->name, "%s", device->name);
  memcpy(&properties->uuid, device->board_uuid, SIM_UUID_BYTES);
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device) {
  SIM_ENTER(__func__);
  return sim_result(cuDeviceGetAttribute(value, (CUdevice_attribute)attribute, device));
}

cudaError_t cudaDeviceGetPCIBusId(char *text, int size, int device) {
  SIM_ENTER(__func__);
  return sim_result(cuDeviceGetPCIBusId(text, size, device));
}

cudaError_t cudaSetDevice(int device) {
  SIM_ENTER(__func__);
  int error = runtime_version() >= 12000 ? sim_make_context(device) : SIM_OK;
  return sim_result(error ? error : sim_select(device));
}

cudaError_t cudaGetDevice(int *device) {
  SIM_ENTER(__func__);
  *device = sim_current_device() < 0 ? 0 : sim_current_device();
  return cudaSuccess;
}

/* Allocations go through the exported driver calls, because UCX hooks them there. */
cudaError_t cudaMalloc(void **pointer, size_t size) {
  SIM_ENTER(__func__);
  return sim_result(cuMemAlloc((CUdeviceptr *)pointer, size));
}

cudaError_t cudaMallocManaged(void **pointer, size_t size, unsigned flags) {
  SIM_ENTER(__func__);
  return sim_result(cuMemAllocManaged((CUdeviceptr *)pointer, size, flags));
}

cudaError_t cudaMallocAsync(void **pointer, size_t size, cudaStream_t stream) {
  SIM_ENTER(__func__);
  return sim_result(cuMemAllocAsync((CUdeviceptr *)pointer, size, stream));
}

cudaError_t cudaFree(void *pointer) {
  SIM_ENTER(__func__);
  return sim_result(pointer ? (int)cuMemFree((CUdeviceptr)pointer) : sim_use_context());
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream) {
  SIM_ENTER(__func__);
  return sim_result(cuMemFreeAsync((CUdeviceptr)pointer, stream));
}

cudaError_t cudaMallocHost(void **pointer, size_t size) {
  SIM_ENTER(__func__);
  return sim_result(sim_allocate(pointer, size, SIM_PINNED));
}

cudaError_t cudaHostAlloc(void **pointer, size_t size, unsigned flags) {
  (void)flags;
  return cudaMallocHost(pointer, size);
}

cudaError_t cudaFreeHost(void *pointer) {
  SIM_ENTER(__func__);
  return sim_result(sim_free(pointer, SIM_PINNED));
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t size, enum cudaMemcpyKind kind) {
  (void)kind;
  SIM_ENTER(__func__);
  return sim_result(sim_copy(to, from, size));
}

cudaError_t cudaMemset(void *to, int value, size_t size) {
  SIM_ENTER(__func__);
  return sim_result(sim_fill(to, value, size, NULL));
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                              size_t size, size_t rows, enum cudaMemcpyKind kind,
                              cudaStream_t stream) {
  SIM_ENTER(__func__);
  return sim_result(
      sim_queue_copy((sim_rows){to, to_pitch, from, from_pitch, size, rows}, kind, stream));
}

cudaError_t cudaHostRegister(void *pointer, size_t size, unsigned flags) {
  (void)flags;
  SIM_ENTER(__func__);
  return sim_result(sim_register(pointer, size));
}

cudaError_t cudaHostUnregister(void *pointer) {
  SIM_ENTER(__func__);
  return sim_result(sim_free(pointer, SIM_PINNED));
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *kernel) {
  (void)kernel;
  SIM_ENTER(__func__);
  *attributes = (struct cudaFuncAttributes){.maxThreadsPerBlock = SIM_THREADS_PER_BLOCK,
                                            .maxDynamicSharedSizeBytes = SIM_SHARED_BYTES,
                                            .numRegs = 32};
  return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total) {
  SIM_ENTER(__func__);
  int error = sim_use_context();
  if (error)
    return sim_result(error);
  *total = sim_device_at(sim_current_device())->memory;
  *free_bytes = sim_free_bytes(sim_current_device());
  return cudaSuccess;
}

cudaError_t cudaDeviceReset(void) {
  SIM_ENTER(__func__);
  return sim_result(sim_reset());
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *out, const void *pointer) {
  SIM_ENTER(__func__);
  *out = (struct cudaPointerAttributes){.type = cudaMemoryTypeUnregistered, .device = -2};
  sim_allocation memory;
  if (!sim_lookup(pointer, &memory))
    return cudaSuccess;
  out->type = cudaMemoryTypeDevice;
  out->device = memory.device;
  out->devicePointer = (void *)pointer;
  if (memory.kind & (SIM_PINNED | SIM_MANAGED)) {
    out->type = memory.kind == SIM_PINNED ? cudaMemoryTypeHost : cudaMemoryTypeManaged;
    out->hostPointer = (void *)pointer;
  }
  return cudaSuccess;
}

/* cudaGetErrorName and cudaGetErrorString need no driver, so the real runtime answers them. */
cudaError_t cudaGetLastError(void) {
  return sim_take_last_error();
}

cudaError_t cudaPeekAtLastError(void) {
  return sim_result(sim_take_last_error());
}
