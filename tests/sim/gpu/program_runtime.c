#include "program_runtime.h"

#include "streams.h"

#include <dlfcn.h>
#include <pthread.h>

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

/* A SYCL runtime starts Level Zero through the loader, if the process has one. */
static void start_loader(void) {
  int (*init)(unsigned) = NULL;
  *(void **)&init = dlsym(RTLD_DEFAULT, "zeInit");
  if (init)
    init(0);
}

int simMalloc(void **pointer, size_t size) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, start_loader);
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
static int wait_unless(int error) {
  sim_stream *stream = NULL;
  if (!error)
    error = sim_find_stream(NULL, &stream);
  if (!error)
    sim_wait_for_stream(stream);
  return error;
}

int simMemcpy(void *to, const void *from, size_t size, int kind) {
  (void)kind;
  return wait_unless(sim_copy(to, from, size));
}

int simMemset(void *to, int value, size_t size) {
  return wait_unless(sim_fill(to, value, size, NULL));
}

int simGetLastError(void) {
  return sim_take_last_error();
}
