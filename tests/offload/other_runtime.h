/* A stand-in for another compiler's OpenACC and OpenMP runtime, whose device types are not GCC's.
 * OTHER_DEVICES says how many devices it sees; with none it runs on the host. */
#pragma once

#include <stddef.h>

void *omp_target_alloc(size_t bytes, int number);
void omp_target_free(void *memory, int number);
int acc_get_device_type(void);
int acc_on_device(int type);
int acc_get_num_devices(int type);
void acc_set_device_num(int ordinal, int type);
void *acc_malloc(size_t bytes);
void acc_free(void *memory);

int omp_get_num_devices(void);
int omp_get_default_device(void);
void omp_set_default_device(int ordinal);

typedef struct other_state {
  int acc_device, omp_device; /* -1 until set */
  int allocations, releases;
} other_state;

other_state other_runtime_state(void);
