/* A build without Kokkos. */
#include "runtime/built_in_kokkos.h"

const runup_kokkos_bridge *ru_built_in_kokkos(void) {
  return NULL;
}
