#include "runtime/built_in_kokkos.h"

#include <runup/detail/kokkos_bridge.hpp>

const runup_kokkos_bridge *ru_built_in_kokkos(void) {
  return runup::detail::kokkos_bridge();
}
