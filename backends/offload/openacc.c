/* The values of acc_device_t differ between compilers, so the runtime is only ever given the one
 * that it has named itself. */
#include "offload/offload.h"

#include <stdatomic.h>

__attribute__((weak)) int acc_get_device_type(void);
__attribute__((weak)) int acc_on_device(int type);
__attribute__((weak)) int acc_get_num_devices(int type);
__attribute__((weak)) void acc_set_device_num(int ordinal, int type);
__attribute__((weak)) void *acc_malloc(size_t bytes);
__attribute__((weak)) void acc_free(void *memory);

static int device_type(void) {
  return RU_PROGRAM_FUNCTION(acc_get_device_type)();
}

static bool is_host(int type) {
  /* This code runs on the host, so acc_on_device is true only for the host's type. The function
   * may be missing, since some compilers expand it inline. */
  return RU_PROGRAM_FUNCTION(acc_on_device) && RU_PROGRAM_FUNCTION(acc_on_device)(type);
}

static int count_devices(void) {
  if (!RU_PROGRAM_FUNCTION(acc_get_device_type) || !RU_PROGRAM_FUNCTION(acc_get_num_devices) ||
      !RU_PROGRAM_FUNCTION(acc_set_device_num))
    return 0;
  int type = device_type();
  return is_host(type) ? 0 : RU_PROGRAM_FUNCTION(acc_get_num_devices)(type);
}

static atomic_bool has_device;

bool ru_openacc_has_device(void) {
  return has_device;
}

static void select_device(int ordinal) {
  has_device = true;
  RU_PROGRAM_FUNCTION(acc_set_device_num)(ordinal, device_type());
}

static void *allocate(size_t bytes, void *context) {
  (void)context;
  bool has_both = RU_PROGRAM_FUNCTION(acc_malloc) && RU_PROGRAM_FUNCTION(acc_free);
  return has_both ? RU_PROGRAM_FUNCTION(acc_malloc)(bytes) : NULL;
}

static void release(void *memory, void *context) {
  (void)context;
  RU_PROGRAM_FUNCTION(acc_free)(memory);
}

const ru_offload ru_openacc = {
    .name = "OpenACC",
    .count_devices = count_devices,
    .select = select_device,
    .allocator = {sizeof(runup_allocator), "acc_malloc", allocate, release, NULL}};
