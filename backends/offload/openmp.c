#include "offload/offload.h"

__attribute__((weak)) int omp_get_num_devices(void);
__attribute__((weak)) int omp_get_default_device(void);
__attribute__((weak)) void omp_set_default_device(int ordinal);
__attribute__((weak)) void *omp_target_alloc(size_t bytes, int ordinal);
__attribute__((weak)) void omp_target_free(void *memory, int ordinal);

static int count_devices(void) {
  bool present = RU_PROGRAM_FUNCTION(omp_get_num_devices) &&
                 RU_PROGRAM_FUNCTION(omp_get_default_device) &&
                 RU_PROGRAM_FUNCTION(omp_set_default_device);
  return present ? RU_PROGRAM_FUNCTION(omp_get_num_devices)() : 0;
}

static void select_device(int ordinal) {
  RU_PROGRAM_FUNCTION(omp_set_default_device)(ordinal);
}

static int selected(void) {
  return RU_PROGRAM_FUNCTION(omp_get_default_device)();
}

static void *allocate(size_t bytes, void *context) {
  (void)context;
  bool has_both = RU_PROGRAM_FUNCTION(omp_target_alloc) && RU_PROGRAM_FUNCTION(omp_target_free);
  return has_both ? RU_PROGRAM_FUNCTION(omp_target_alloc)(bytes, selected()) : NULL;
}

static void release(void *memory, void *context) {
  (void)context;
  RU_PROGRAM_FUNCTION(omp_target_free)(memory, selected());
}

const ru_offload ru_openmp = {
    .name = "OpenMP",
    .count_devices = count_devices,
    .select = select_device,
    .allocator = {sizeof(runup_allocator), "omp_target_alloc", allocate, release, NULL}};
