// Usage: kokkos_guard start|too-late|other-back-end|needs-gpu [--kokkos-...]
// Each rank prints what its guard gave it. The runup that it links has no Kokkos.
#include "expect.h"
#include "whole_lines.h"

#include <mpi.h>
#include <runup/runup_kokkos.hpp>

#include <type_traits>

namespace {

int kokkos_device() {
#if defined(KOKKOS_ENABLE_CUDA)
  return Kokkos::DefaultExecutionSpace().cuda_device();
#elif defined(KOKKOS_ENABLE_HIP)
  return Kokkos::DefaultExecutionSpace().hip_device();
#else
  return own_device();
#endif
}

int as_mpi_ends(MPI_Comm /*comm*/, int /*key*/, void * /*value*/, void * /*state*/) {
  EXPECT(!Kokkos::is_initialized());
  return MPI_SUCCESS;
}

void start(int argc, char **argv) {
  const runup::KokkosGuard guard(argc, argv);
  { const runup::KokkosGuard nested; }
  const Kokkos::View<double *> field("field", 100);
  EXPECT(argc == 2 && runup_has(RUNUP_CAP_KOKKOS) != 0 && kokkos_device() == own_device());
  int key = 0;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, as_mpi_ends, &key, nullptr);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
  const bool direct = runup::with_buffer_space(
      [](auto space) { return std::is_same<decltype(space), runup::DeviceSpace>::value; });
  printf("rank %d: Kokkos %s, device %d, %s\n", runup_query()->self->rank,
         runup_query()->kokkos_version, own_device(), direct ? "direct" : "pinned");
}

void run(int argc, char **argv) {
  runup_options options = runup::with_own_kokkos(RUNUP_OPTIONS_INIT);
  if (same(argv[1], "too-late")) {
    const runup::ScopeGuard first;
    start(argc, argv);
  } else if (same(argv[1], "other-back-end")) {
    runup_kokkos_bridge bridge = *options.own_kokkos;
    bridge.uses_gpu = true;
    bridge.backend = "another";
    bridge.architectures = "";
    options.own_kokkos = &bridge;
    const runup::ScopeGuard guard(options);
  } else if (same(argv[1], "needs-gpu")) {
    options.gpu = RUNUP_GPU_REQUIRE;
    const runup::KokkosGuard guard(options);
  } else {
    start(argc, argv);
  }
}

} // namespace

int main(int argc, char **argv) {
  print_whole_lines();
  try {
    run(argc, argv);
  } catch (const runup::Error &error) {
    printf("threw %s\n", error.status() == RUNUP_ERR_KOKKOS ? "for Kokkos" : "otherwise");
  }
  int mpi_has_ended = 0;
  MPI_Finalized(&mpi_has_ended);
  EXPECT(mpi_has_ended != 0 && !Kokkos::is_initialized());
  return test_status();
}
