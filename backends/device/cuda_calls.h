/* What the files of the CUDA back end share. */
#pragma once

#include "base/symbol.h"
#include "device/device.h"

#include <cuda.h>
#include <cuda_runtime_api.h>

/* True for cudaSuccess. Otherwise it fills *error. */
bool ru_cuda_succeeded(const char *call, cudaError_t code, ru_device_error *error);
