#include "other_runtime.h"

#include "gpu_memory.h"

#include <stdlib.h>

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

/* OTHER_SHIFT makes its numbers differ from the GPU runtime's, and OTHER_STEP makes them cards. */
void *omp_target_alloc(size_t bytes, int number) {
  const char *shift = getenv("OTHER_SHIFT");
  const char *step = getenv("OTHER_STEP");
  int before = sim_current_device();
  void *memory = NULL;
  (void)GPU(SetDevice)((number * (int)strtol(step ? step : "1", NULL, 10)) +
                       (int)strtol(shift ? shift : "0", NULL, 10));
  (void)GPU(Malloc)(&memory, bytes);
  (void)GPU(SetDevice)(before);
  return memory;
}

void omp_target_free(void *memory, int number) {
  (void)number;
  (void)GPU(Free)(memory);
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
  return GPU(Malloc)(&memory, bytes) == 0 ? memory : NULL;
}

void acc_free(void *memory) {
  state.releases++;
  (void)GPU(Free)(memory);
}
