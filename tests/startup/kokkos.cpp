// Usage: kokkos start|adopt|framework [--kokkos-...] [last]
#include "expect.h"

#include <Kokkos_Core.hpp>

namespace {

void expect_working_kokkos() {
  if (!EXPECT(Kokkos::is_initialized()))
    return;
  long sum = 0;
  Kokkos::parallel_reduce(
      "sum", 1000, KOKKOS_LAMBDA(int i, long &part) { part += i; }, sum);
  const bool kernels_run = !KOKKOS_USES_GPU || KOKKOS_IS_STAND_IN;
  EXPECT(!kernels_run || sum == 499500);
  EXPECT(runup_has(RUNUP_CAP_KOKKOS) != 0);
#if defined(KOKKOS_ENABLE_CUDA)
  EXPECT(Kokkos::DefaultExecutionSpace().cuda_device() == own_device());
#elif defined(KOKKOS_ENABLE_HIP)
  EXPECT(Kokkos::DefaultExecutionSpace().hip_device() == own_device());
#endif
}

void start(int argc, char **argv) {
  EXPECT(runup_init(&argc, &argv, nullptr) == RUNUP_OK);
  EXPECT(argc == 3 && same(argv[1], "start") && same(argv[2], "last") && argv[3] == nullptr);
  expect_working_kokkos();
  EXPECT(runup_finalize() == RUNUP_OK && !Kokkos::is_initialized());
}

void adopt(int argc, char **argv) {
  Kokkos::initialize(argc, argv);
  EXPECT(runup_init(&argc, &argv, nullptr) == RUNUP_OK);
  expect_working_kokkos();
  EXPECT(runup_finalize() == RUNUP_OK);
  if (EXPECT(Kokkos::is_initialized()))
    Kokkos::finalize();
}

void framework(int argc, char **argv) {
  runup_options options = RUNUP_OPTIONS_INIT;
  options.kokkos = RUNUP_KOKKOS_LEAVE;
  options.device_mpi = RUNUP_DEVICE_MPI_LATER;
  EXPECT(runup_init(&argc, &argv, &options) == RUNUP_OK && !Kokkos::is_initialized());
  Kokkos::initialize(argc, argv);
  EXPECT(runup_check(nullptr) == RUNUP_OK && finding_named("device-moved") == nullptr);
  expect_working_kokkos();
  Kokkos::finalize();
  EXPECT(runup_finalize() == RUNUP_OK);
}

} // namespace

int main(int argc, char **argv) try {
  if (same(argv[1], "start"))
    start(argc, argv);
  else if (same(argv[1], "adopt"))
    adopt(argc, argv);
  else
    framework(argc, argv);
  return test_status();
} catch (...) {
  return EXIT_FAILURE;
}
