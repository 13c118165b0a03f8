/* Kokkos's environment variables that choose a device. */
#pragma once

#include <stdlib.h>

/* When a device id is also given, these make Kokkos warn, or change what the id means. */
static inline void ru_unset_kokkos_device_rules(void) {
  unsetenv("KOKKOS_MAP_DEVICE_ID_BY");
  unsetenv("KOKKOS_NUM_DEVICES");
  unsetenv("KOKKOS_RAND_DEVICES");
  unsetenv("KOKKOS_SKIP_DEVICE");
}
