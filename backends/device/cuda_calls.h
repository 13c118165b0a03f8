/* What the files of the CUDA back end share. */
#pragma once

#include "device/device.h"

#include <cuda.h>
#include <cuda_runtime_api.h>

/* The driver's functions. Linking it would stop programs on nodes that have none. */
typedef struct ru_cuda_functions {
  CUresult (*get_device)(CUdevice *, int);
  CUresult (*get_primary_state)(CUdevice, unsigned *, int *);
  CUresult (*retain_primary)(CUcontext *, CUdevice);
  CUresult (*get_current)(CUcontext *);
  CUresult (*get_current_device)(CUdevice *);
  CUresult (*push)(CUcontext);
  CUresult (*pop)(CUcontext *);
  CUresult (*get_attributes)(unsigned, CUpointer_attribute *, void **, CUdeviceptr);
  /* These three are NULL in an older driver. The last has its signature of CUDA 12.8. */
  CUresult (*get_uuid)(CUuuid *, CUdevice);
  CUresult (*get_id)(CUcontext, unsigned long long *);
  CUresult (*copy_batch)(void **to, void **from, size_t *bytes, size_t count, void *attributes,
                         size_t *first_entries, size_t attribute_count, size_t *failed, CUstream);
} ru_cuda_functions;

/* Loads the driver, which does not start it. NULL if the node has none. */
const ru_cuda_functions *ru_cuda_driver(void);

/* True for cudaSuccess. Otherwise it fills *error. */
bool ru_cuda_succeeded(const char *call, cudaError_t code, ru_device_error *error);
