#include <Kokkos_Core.hpp>

extern "C" void start_kokkos(int *argc, char **argv) {
  Kokkos::initialize(*argc, argv);
}

extern "C" void end_kokkos() {
  Kokkos::finalize();
}
