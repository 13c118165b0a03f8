/* The Kokkos that runup was built with. A build links built_in_kokkos.cpp or no_kokkos.c. */
#pragma once

#include <runup/runup_kokkos_bridge.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NULL in a build without one. */
const runup_kokkos_bridge *ru_built_in_kokkos(void);

#ifdef __cplusplus
}
#endif
