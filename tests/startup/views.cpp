// Usage: views device|host|managed. The main job with a GPU Kokkos: each rank has a device of its
// own, and passes a View on twice, through buffers of the memory that is named. With
// `managed` the program has an allocator whose memory works, and Kokkos's does not.
#include "expect.h"
#include "gpu_memory.h"

#include <mpi.h>
#include <runup/runup.hpp>
#include <runup/runup_kokkos.hpp>
#include <sim.h>

constexpr int cells = 50000; // enough for the pool of Kokkos 4.2 to 4.4
using Field = Kokkos::View<int *, runup::DeviceSpace>;

// nvcc refuses a kernel in a function that is not visible outside its file.
void launch_kernel(const Field &field) {
  Kokkos::parallel_for(
      "leave as it is", cells, KOKKOS_LAMBDA(int i) { field(i) += 0; });
  Kokkos::fence();
}

namespace {

template <class Buffer>
void pass_to_next_rank(const Field &field, const Buffer &out, const Buffer &in) {
  const int rank = runup_query()->self->rank;
  const int size = runup_query()->size;
  Kokkos::deep_copy(out, field);
  MPI_Sendrecv(out.data(), cells, MPI_INT, (rank + 1) % size, 0, in.data(), cells, MPI_INT,
               (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  Kokkos::deep_copy(field, in);
}

void expect_checked_memory(bool direct) {
  const runup_verdict verdict =
      runup_verdict_of(RUNUP_MEMORY_PROGRAM, RUNUP_OP_P2P, RUNUP_ROUTE_ON_NODE);
  // Without a decoy, a plain MPI is not tried.
  const runup_verdict under_plain_mpi = RUNUP_HAVE_CUDA ? RUNUP_BROKEN : RUNUP_UNTESTED;
  EXPECT(verdict == (direct ? RUNUP_WORKS : under_plain_mpi));
  EXPECT((runup_has(RUNUP_CAP_DEVICE_MPI) != 0) == direct);
}

void *allocate_managed(size_t bytes, void * /*context*/) {
  return gpu_allocate(SIM_MANAGED, bytes);
}

void release(void *memory, void * /*context*/) {
  gpu_free(memory);
}

} // namespace

int main(int argc, char **argv) try {
  runup_options options = RUNUP_OPTIONS_INIT;
  options.falls_back = 1;
  const runup_allocator managed{sizeof managed, "managed", allocate_managed, release, nullptr};
  options.allocator = same(argv[1], "managed") ? &managed : nullptr;
  const runup::ScopeGuard guard(argc, argv, options);
  const int rank = runup_query()->self->rank;
  const int size = runup_query()->size;
  expect_checked_memory(!same(argv[1], "host"));
  EXPECT((runup_has(RUNUP_CAP_KOKKOS_DEVICE_MPI) != 0) == same(argv[1], "device"));

  const Field field("field", cells);
  const auto mirror = Kokkos::create_mirror_view(field);
  for (int i = 0; i < cells; i++)
    mirror(i) = rank * cells + i;
  Kokkos::deep_copy(field, mirror);
  const int kernels = sim_count("kernel", rank);
  launch_kernel(field);
  EXPECT(KOKKOS_IS_STAND_IN || sim_count("kernel", rank) == kernels + 1);

  runup::with_buffer_space([&](auto space) {
    using Buffer = Kokkos::View<int *, decltype(space)>;
    pass_to_next_rank(field, Buffer("out", cells), Buffer("in", cells));
  });
  const size_t pinned_before = sim_pinned_bytes();
  {
    const auto out = runup::comm_view<Field>("out", cells);
    EXPECT(sim_device_of(out.data()) == rank &&
           sim_is_pinned(out.data()) != same(argv[1], "device"));
    EXPECT((sim_pinned_bytes() == pinned_before) == same(argv[1], "device"));
    launch_kernel(out);
    pass_to_next_rank(field, out, runup::comm_view<Field>("in", cells));
  }
  EXPECT(sim_pinned_bytes() == pinned_before);
  Kokkos::deep_copy(mirror, field);
  int wrong = 0;
  for (int i = 0; i < cells; i++)
    wrong += mirror(i) == (rank + 2 * size - 2) % size * cells + i ? 0 : 1;
  EXPECT(wrong == 0);
  EXPECT(own_device() == rank && sim_device_of(field.data()) == rank);
  EXPECT(sim_context_count() == 1 && sim_has_context(rank));
  return test_status();
} catch (...) {
  return EXIT_FAILURE;
}
