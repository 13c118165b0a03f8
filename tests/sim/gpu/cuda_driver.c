/* The driver's devices, contexts, streams and events. */
#include "streams.h"

#include <cuda.h>
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

enum { STACK_DEPTH = 16 };

/* Only addresses matter. A primary context keeps its handle across a reset. */
static char contexts[SIM_MAX_CONTEXTS];
static char any_handle;
static _Thread_local int stack[STACK_DEPTH];
static _Thread_local int depth;

CUcontext sim_context_handle(int context) {
  return sim_has_context(context % SIM_MAX_DEVICES) ? (CUcontext)&contexts[context] : NULL;
}

static int number_of(CUcontext context) {
  return context ? (int)((char *)context - contexts) : -1;
}

static int enter_device(const char *call, CUdevice device) {
  int error = sim_enter(call);
  return error || sim_device_at(device) ? error : SIM_INVALID_DEVICE;
}

CUresult cuInit(unsigned flags) {
  (void)flags;
  return sim_enter(__func__);
}

CUresult cuDriverGetVersion(int *version) {
  *version = (int)sim_number("SIM_DRIVER_VERSION", CUDA_VERSION);
  return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult error, const char **text) {
  *text = error ? "simulated driver error" : "no error";
  return CUDA_SUCCESS;
}

CUresult cuGetProcAddress(const char *name, void **address, int version, cuuint64_t flags,
                          CUdriverProcAddressQueryResult *status) {
  (void)version, (void)flags;
  char second_version[SIM_TEXT];
  snprintf(second_version, sizeof second_version, "%s_v2", name);
  *address = dlsym(RTLD_DEFAULT, second_version);
  if (!*address)
    *address = dlsym(RTLD_DEFAULT, name);
  if (status)
    *status = *address ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
  return *address ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuDeviceGetCount(int *count) {
  int error = sim_enter(__func__);
  *count = error ? 0 : sim_device_count();
  return error;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  *device = ordinal;
  return enter_device(__func__, ordinal);
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device) {
  int error = enter_device(__func__, device);
  if (!error)
    snprintf(name, (size_t)size, "%s", sim_device_at(device)->name);
  return error;
}

CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice device) {
  int error = enter_device("cuDeviceGetUuid_v2", device);
  if (!error)
    memcpy(uuid, sim_device_at(device)->uuid, SIM_UUID_BYTES);
  return error;
}

/* The first version, which cuda.h hides from CUDA 13 on, and which UCX links. */
#undef cuDeviceGetUuid
CUresult cuDeviceGetUuid(CUuuid *uuid,
                         CUdevice device); // NOLINT(readability-redundant-declaration)
CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice device) {
  int error = enter_device(__func__, device);
  if (!error)
    memcpy(uuid, sim_device_at(device)->board_uuid, SIM_UUID_BYTES);
  return error;
}

CUresult cuDeviceGetPCIBusId(char *text, int size, CUdevice device) {
  int error = enter_device(__func__, device);
  if (!error)
    snprintf(text, (size_t)size, "%s", sim_device_at(device)->pci);
  return error;
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice device) {
  int error = enter_device(__func__, device);
  if (!error)
    *bytes = sim_device_at(device)->memory;
  return error;
}

static bool uses_host_addresses(void) {
  return sim_number("SIM_HOST_ADDRESSES", 1);
}

static int attribute_of(const sim_device *device, CUdevice_attribute attribute) {
  switch (attribute) {
  case CU_DEVICE_ATTRIBUTE_COMPUTE_MODE:
    return device->compute_mode;
  case CU_DEVICE_ATTRIBUTE_INTEGRATED:
    return device->integrated;
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
    return device->major;
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
    return device->minor;
  case CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID:
    return (int)device->pci_domain;
  case CU_DEVICE_ATTRIBUTE_PCI_BUS_ID:
    return (int)device->pci_bus;
  case CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID:
    return (int)device->pci_device;
  case CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM:
    return uses_host_addresses();
  case CU_DEVICE_ATTRIBUTE_WARP_SIZE:
    return 32;
  case CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING:
  case CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY:
  case CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED:
    return 1;
  default:
    return 0;
  }
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
  int error = enter_device(__func__, device);
  if (!error)
    *value = attribute_of(sim_device_at(device), attribute);
  return error;
}

CUresult cuDeviceCanAccessPeer(int *can, CUdevice device, CUdevice peer) {
  (void)peer;
  *can = 0;
  return enter_device(__func__, device);
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned *flags, int *active) {
  *flags = 0;
  *active = sim_has_context(device);
  return enter_device(__func__, device);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  int error = sim_open_context(device);
  *context = sim_context_handle(device);
  return error;
}

/* The runtime keeps a reference of its own, so the context stays. */
CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  return enter_device(__func__, device);
}

/* Before any other call the real driver is not initialised, and asking does not start it. */
CUresult cuCtxGetCurrent(CUcontext *context) {
  *context = sim_context_handle(sim_current_context());
  return sim_device_count() > 0 ? sim_enter(__func__) : CUDA_ERROR_NOT_INITIALIZED;
}

CUresult cuCtxSetCurrent(CUcontext context) {
  int error = context ? sim_select(number_of(context) % SIM_MAX_DEVICES) : SIM_OK;
  if (!error)
    sim_set_current(number_of(context));
  return error;
}

CUresult cuCtxGetDevice(CUdevice *device) {
  *device = sim_current_device();
  return sim_has_context(*device) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuCtxGetId(CUcontext context, unsigned long long *id) {
  int number = context ? number_of(context) : sim_current_context();
  if (!sim_context_handle(number))
    return CUDA_ERROR_INVALID_CONTEXT;
  *id = sim_context_id(number);
  return sim_injected_error(__func__);
}

CUresult cuCtxPushCurrent(CUcontext context) {
  if (!context || depth == STACK_DEPTH)
    return CUDA_ERROR_INVALID_CONTEXT;
  stack[depth++] = sim_current_context();
  sim_set_current(number_of(context));
  return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *context) {
  if (context)
    *context = sim_context_handle(sim_current_context());
  sim_set_current(depth > 0 ? stack[--depth] : -1);
  return CUDA_SUCCESS;
}

/* Driver copies land at once, so streams and events have nothing to wait for. */
CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
  (void)flags;
  *stream = (CUstream)&any_handle;
  return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream stream) {
  (void)stream;
  sim_charge_wait(sim_begin_wait());
  return CUDA_SUCCESS;
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext *context) {
  *context = sim_context_handle(sim_context_of_stream(stream));
  return *context ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuEventCreate(CUevent *event, unsigned flags) {
  (void)flags;
  *event = (CUevent)&any_handle;
  return CUDA_SUCCESS;
}

/* Events that were recorded together share one wait. */
static _Thread_local bool has_recorded;

CUresult cuEventRecord(CUevent event, CUstream stream) {
  (void)event, (void)stream;
  has_recorded = true;
  return CUDA_SUCCESS;
}

CUresult cuEventQuery(CUevent event) {
  (void)event;
  if (has_recorded)
    sim_charge_wait(sim_begin_wait());
  has_recorded = false;
  return CUDA_SUCCESS;
}

/* A driver has both signatures of the batch, and CUDA 13's header names only the second. This is
 * the first. Where the GPU cannot use host addresses, a real one fails later, and for good. */
#undef cuMemcpyBatchAsync
int cuMemcpyBatchAsync(void **to, void **from, size_t *sizes, size_t count, const int *attributes,
                       const size_t *firsts, size_t attribute_count, size_t *failed, void *stream);
int cuMemcpyBatchAsync(void **to, void **from, size_t *sizes, size_t count, const int *attributes,
                       const size_t *firsts, size_t attribute_count, size_t *failed, void *stream) {
  enum { IN_STREAM_ORDER = 1 };
  SIM_ENTER(__func__);
  *failed = SIZE_MAX;
  if (!uses_host_addresses())
    sim_die("illegal address", "the GPU cannot use the host's addresses in a batch");
  if (attribute_count != 1 || firsts[0] != 0 || attributes[0] != IN_STREAM_ORDER)
    return SIM_INVALID_VALUE;
  return sim_queue_batch(to, from, sizes, count, stream);
}

CUresult cuStreamAddCallback(CUstream stream, CUstreamCallback callback, void *data,
                             unsigned flags) {
  (void)flags;
  callback(stream, CUDA_SUCCESS, data);
  return CUDA_SUCCESS;
}
