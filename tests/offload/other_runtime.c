#include "other_runtime.h"

#include <stdlib.h>

#if RUNTIME_IS_HIP
#include <hip/hip_runtime_api.h>
#define DEVICE_CALL(name) hip##name
#else
#include <cuda_runtime_api.h>
#define DEVICE_CALL(name) cuda##name
#endif

enum { TYPE_HOST = 70, TYPE_GPU = 71 };

static other_state state = {.acc_device = -1, .omp_device = -1};

other_state other_runtime_state(void) {
  return state;
}

int omp_get_num_devices(void) {
  const char *count = getenv("OTHER_DEVICES");
  return count ? (int)strtol(count, NULL, 10) : 4;
}

int omp_get_default_device(void) {
  return state.omp_device < 0 ? 0 : state.omp_device;
}

void omp_set_default_device(int ordinal) {
  state.omp_device = ordinal;
}

int acc_get_device_type(void) {
  return omp_get_num_devices() > 0 ? TYPE_GPU : TYPE_HOST;
}

int acc_on_device(int type) {
  return type == TYPE_HOST;
}

int acc_get_num_devices(int type) {
  return type == TYPE_GPU ? omp_get_num_devices() : type == TYPE_HOST;
}

void acc_set_device_num(int ordinal, int type) {
  if (type != TYPE_GPU || ordinal >= omp_get_num_devices())
    abort();
  state.acc_device = ordinal;
}

void *acc_malloc(size_t bytes) {
  void *memory = NULL;
  state.allocations++;
  return DEVICE_CALL(Malloc)(&memory, bytes) == 0 ? memory : NULL;
}

void acc_free(void *memory) {
  state.releases++;
  (void)DEVICE_CALL(Free)(memory);
}
