#include "program_runtime.h"

#include "core.h"

int sim_driver_error(void) {
  return SIM_OK;
}

int simSetDevice(int device) {
  SIM_ENTER(__func__);
  int error = sim_select(device);
  return error ? error : sim_use_context();
}

int simGetDevice(int *device) {
  SIM_ENTER(__func__);
  *device = sim_current_device() < 0 ? 0 : sim_current_device();
  return SIM_OK;
}

int simGetDeviceCount(int *count) {
  SIM_ENTER(__func__);
  *count = sim_device_count();
  return SIM_OK;
}

int simMalloc(void **pointer, size_t size) {
  SIM_ENTER(__func__);
  return sim_allocate(pointer, size, SIM_PLAIN);
}

/* SYCL has no pool. */
int simMallocAsync(void **pointer, size_t size, void *stream) {
  (void)stream;
  return simMalloc(pointer, size);
}

int simMallocManaged(void **pointer, size_t size, unsigned flags) {
  (void)flags;
  SIM_ENTER(__func__);
  return sim_allocate(pointer, size, SIM_MANAGED);
}

int simFree(void *pointer) {
  return sim_free(pointer, SIM_PLAIN | SIM_MANAGED);
}

int simHostRegister(void *pointer, size_t size, unsigned flags) {
  (void)flags;
  return sim_register(pointer, size);
}

/* A SYCL program waits for its own copies, since no other library can. */
int simMemcpy(void *to, const void *from, size_t size, int kind) {
  (void)kind;
  int error = sim_copy(to, from, size);
  sim_synchronize();
  return error;
}

int simMemset(void *to, int value, size_t size) {
  int error = sim_fill(to, value, size);
  sim_synchronize();
  return error;
}

int simDeviceSynchronize(void) {
  sim_synchronize();
  return SIM_OK;
}

int simGetLastError(void) {
  return sim_take_last_error();
}
