/* No GPU runtime: every request for a device is refused. */
#include "device/device.h"

#include "base/text.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

static const ru_vendor no_vendor = {.backend = "host", .runtime = "GPU"};
const ru_vendor *const ru_backend = &no_vendor;

static bool refuse(ru_device_error *error) {
  *error = (ru_device_error){.cause = "this runup was built without a GPU back end",
                             .remedy = "Use a runup built with RUNUP_BACKEND=" RU_GPU_BACKENDS ".",
                             .text = "RUNUP_BACKEND=host"};
  return false;
}

bool ru_device_start(int *count, ru_device_error *error) {
  *count = 0;
  return refuse(error);
}

bool ru_device_describe(int ordinal, ru_device *device, ru_device_error *error) {
  return refuse(error);
}

void ru_device_versions(char *text, size_t capacity) {
  ru_format(text, capacity, "%s", "");
}

int ru_device_current(void) {
  return -1;
}

bool ru_device_has_context(int ordinal) {
  return false;
}

bool ru_device_may_have_started(void) {
  return false;
}

bool ru_device_bind(int ordinal, ru_device_error *error) {
  return refuse(error);
}

bool ru_device_free_memory(size_t *free_bytes, size_t *total_bytes, ru_device_error *error) {
  return refuse(error);
}

bool ru_device_allocate(ru_allocation kind, size_t bytes, void **memory, ru_device_error *error) {
  return refuse(error);
}

void ru_device_release(ru_allocation kind, void *memory) {}

bool ru_device_copy(void *target, const void *source, size_t bytes, ru_device_error *error) {
  return refuse(error);
}

ru_pointer_info ru_device_locate(const void *pointer) {
  return (ru_pointer_info){RU_HOST_MEMORY};
}
