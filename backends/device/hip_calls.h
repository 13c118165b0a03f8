/* What the files of the HIP back end share. */
#pragma once

#include "device/device.h"

#include <hip/hip_runtime_api.h>

/* True for hipSuccess. Otherwise it fills *error. */
bool ru_hip_succeeded(const char *call, hipError_t code, ru_device_error *error);
