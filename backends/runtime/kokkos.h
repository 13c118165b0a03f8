/* Kokkos. A build links kokkos.cpp or no_kokkos.c. */
#pragma once

#include <runup/runup.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ru_kokkos_traits {
  int version;                      /* as KOKKOS_VERSION; 0 without Kokkos */
  bool uses_gpu;                    /* it has this build's GPU back end */
  bool uses_pool;                   /* it was built to allocate from a pool */
  const runup_allocator *allocator; /* its device memory; NULL unless uses_gpu */
  const char *architectures; /* as in runup_options; "" if unknown, and NULL unless uses_gpu */
  bool has_own_numbers;      /* for its devices, which must then be compared by UUID */
} ru_kokkos_traits;

extern const ru_kokkos_traits ru_kokkos;

bool ru_kokkos_running(void);
/* Whether it has ended, and would refuse to start again. */
bool ru_kokkos_ended(void);

/* Passes the program's flags on, and removes those that Kokkos takes. argc and argv may be NULL,
 * and device_id -1. False, with Kokkos's message in `error`, if it throws. */
bool ru_kokkos_start(int *argc, char **argv, int device_id, char *error, size_t capacity);

/* The runtime ordinal of a running Kokkos's GPU, or -1. */
int ru_kokkos_device(void);

/* For a Kokkos with its own numbers. The first gives that of a device, or -1, and starts the
 * runtime beneath Kokkos. The second is false unless Kokkos runs. */
int ru_kokkos_number_of(const char *uuid);
bool ru_kokkos_runs_on(const char *uuid);

void ru_kokkos_end(void);

#ifdef __cplusplus
}
#endif
