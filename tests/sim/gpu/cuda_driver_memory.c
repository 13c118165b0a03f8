/* The driver's memory calls, which are how a CUDA-aware MPI finds and moves device buffers. */
#include "core.h"

#include <cuda.h>
#include <string.h>

static void *as_pointer(CUdeviceptr address) {
  void *pointer = NULL;
  memcpy((void *)&pointer, &address, sizeof pointer);
  return pointer;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t size) {
  SIM_ENTER("cuMemAlloc");
  return sim_allocate((void **)address, size, SIM_PLAIN);
}

CUresult cuMemAllocManaged(CUdeviceptr *address, size_t size, unsigned flags) {
  (void)flags;
  SIM_ENTER("cuMemAllocManaged");
  return sim_allocate((void **)address, size, SIM_MANAGED);
}

CUresult cuMemAllocAsync(CUdeviceptr *address, size_t size, CUstream stream) {
  (void)stream;
  SIM_ENTER("cuMemAllocAsync");
  return sim_allocate((void **)address, size, SIM_POOL);
}

CUresult cuMemFree(CUdeviceptr address) {
  SIM_ENTER("cuMemFree");
  return sim_free(as_pointer(address), SIM_PLAIN | SIM_POOL | SIM_MANAGED);
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
  (void)stream;
  SIM_ENTER("cuMemFreeAsync");
  return sim_free(as_pointer(address), SIM_PLAIN | SIM_POOL);
}

/* What an MPI library has pinned matters only for the cost of its copies. */
CUresult cuMemHostRegister(void *pointer, size_t size, unsigned flags) {
  (void)flags;
  return sim_charges_costs() ? sim_register(pointer, size) : SIM_OK;
}

CUresult cuMemHostUnregister(void *pointer) {
  return sim_charges_costs() ? sim_free(pointer, SIM_PINNED) : SIM_OK;
}

CUresult cuMemGetAddressRange(CUdeviceptr *base, size_t *size, CUdeviceptr address) {
  sim_allocation memory;
  if (!sim_lookup(as_pointer(address), &memory))
    return CUDA_ERROR_NOT_FOUND;
  if (base)
    *base = (CUdeviceptr)memory.base;
  if (size)
    *size = memory.size;
  return CUDA_SUCCESS;
}

/* A zeroed `memory` gives the answers for a pointer that the driver does not know. */
static void answer(void *value, CUpointer_attribute attribute, const sim_allocation *memory) {
  bool known = memory->size > 0;
  unsigned type = memory->kind == SIM_PINNED ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
  switch (attribute) {
  case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
    *(unsigned *)value = known ? type : 0;
    break;
  case CU_POINTER_ATTRIBUTE_CONTEXT:
    *(CUcontext *)value = known && !(memory->kind & (SIM_POOL | SIM_MAPPED))
                              ? sim_context_handle(memory->context)
                              : NULL;
    break;
  case CU_POINTER_ATTRIBUTE_IS_MANAGED:
    *(unsigned *)value = memory->kind == SIM_MANAGED;
    break;
  case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
    *(int *)value = known ? memory->device : CU_DEVICE_INVALID;
    break;
  case CU_POINTER_ATTRIBUTE_BUFFER_ID:
    *(unsigned long long *)value = (unsigned long long)memory->event;
    break;
  case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
    *(CUdeviceptr *)value = (CUdeviceptr)memory->base;
    break;
  case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
    *(size_t *)value = memory->size;
    break;
  case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE:
    *(void **)value = memory->kind == SIM_POOL ? memory->base : NULL;
    break;
  case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS:
  case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
  case CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES:
    *(unsigned *)value = 0;
    break;
  default:
    break;
  }
}

CUresult cuPointerGetAttribute(void *value, CUpointer_attribute attribute, CUdeviceptr address) {
  sim_allocation memory;
  if (!sim_lookup(as_pointer(address), &memory))
    return CUDA_ERROR_INVALID_VALUE;
  answer(value, attribute, &memory);
  return CUDA_SUCCESS;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the vendor's signature
CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **values,
                                CUdeviceptr address) {
  sim_allocation memory = {0};
  sim_tally(SIM_POINTER_QUERIES, 1);
  sim_lookup(as_pointer(address), &memory);
  for (unsigned i = 0; i < count; i++)
    answer(values[i], attributes[i], &memory);
  return CUDA_SUCCESS;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the vendor's signature
CUresult cuMemPoolGetAccess(CUmemAccess_flags *flags, CUmemoryPool pool, CUmemLocation *location) {
  bool own = location->type == CU_MEM_LOCATION_TYPE_DEVICE && location->id == sim_device_of(pool);
  *flags = own ? CU_MEM_ACCESS_FLAGS_PROT_READWRITE : CU_MEM_ACCESS_FLAGS_PROT_NONE;
  return CUDA_SUCCESS;
}

/* Mapped memory's handle is its address. */
CUresult cuMemRetainAllocationHandle(CUmemGenericAllocationHandle *handle, void *address) {
  sim_allocation memory;
  if (!sim_lookup(address, &memory) || memory.kind != SIM_MAPPED)
    return CUDA_ERROR_INVALID_VALUE;
  *handle = (CUdeviceptr)memory.base;
  return CUDA_SUCCESS;
}

CUresult cuMemGetAllocationPropertiesFromHandle(CUmemAllocationProp *properties,
                                                CUmemGenericAllocationHandle handle) {
  *properties = (CUmemAllocationProp){
      .type = CU_MEM_ALLOCATION_TYPE_PINNED,
      .location = {CU_MEM_LOCATION_TYPE_DEVICE, .id = sim_device_of(as_pointer(handle))}};
  return CUDA_SUCCESS;
}

CUresult cuMemGetAccess(unsigned long long *flags, const CUmemLocation *location,
                        CUdeviceptr address) {
  bool own = location->type == CU_MEM_LOCATION_TYPE_DEVICE &&
             location->id == sim_device_of(as_pointer(address));
  *flags = own ? CU_MEM_ACCESS_FLAGS_PROT_READWRITE : CU_MEM_ACCESS_FLAGS_PROT_NONE;
  return CUDA_SUCCESS;
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
  (void)stream;
  SIM_ENTER("cuMemcpyAsync");
  return sim_driver_copy(as_pointer(to), as_pointer(from), size);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
  return cuMemcpyAsync(to, from, size, stream);
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t size) {
  return cuMemcpyAsync(to, (CUdeviceptr)from, size, NULL);
}
