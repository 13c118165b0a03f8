/* Modules and their kernels. No PTX runs, so the one kernel of the hardware table is imitated. */
#include "core.h"

#include <cuda.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct fill {
  const volatile int *may_go;
  int *numbers;
  int count, first;
  time_t limit;
} fill;

static char only_module;

static bool may_fill(void *context) {
  const fill *own = context;
  return *own->may_go != 0 || time(NULL) > own->limit;
}

static void write_numbers(void *context) {
  fill *own = context;
  int *numbers = sim_backing(own->numbers);
  for (int i = 0; i < own->count; i++)
    numbers[i] = own->first + i;
  free(own);
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
  *module = (CUmodule)&only_module;
  return strstr(image, ".entry wait_then_count") ? sim_use_context() : CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
  *function = (CUfunction)module;
  return strcmp(name, "wait_then_count") == 0 ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                        unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ,
                        unsigned sharedMemBytes, CUstream hStream, void **kernelParams,
                        void **extra) {
  (void)gridDimX, (void)gridDimY, (void)gridDimZ, (void)blockDimX, (void)blockDimY, (void)blockDimZ;
  (void)sharedMemBytes, (void)extra;
  fill *own = f == (CUfunction)&only_module ? malloc(sizeof *own) : NULL;
  if (!own)
    return CUDA_ERROR_NOT_SUPPORTED;
  *own = (fill){*(int **)kernelParams[0], *(int **)kernelParams[1], *(int *)kernelParams[2],
                *(int *)kernelParams[3], time(NULL) + 10};
  return sim_launch(hStream, (sim_kernel){write_numbers, may_fill, own, 0});
}
