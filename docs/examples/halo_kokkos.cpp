// The halo exchange of halo.c, with Kokkos. The field stays on the device, and kernels pack the
// halo into Views in whichever memory space MPI can send.
#include <mpi.h>
#include <runup/runup_kokkos.hpp>

#include <cstdio>
#include <cstdlib>
#include <utility>

namespace {

constexpr int all_rows = 120, columns = 512, steps = 20;

// This rank's rows, between two halo rows.
using Field = Kokkos::View<unsigned *, runup::DeviceSpace>;

template <class Buffer>
void shift(const Field &field, int edge, int to, int halo, int from, Buffer out, Buffer in) {
  Kokkos::parallel_for(
      "pack", columns, KOKKOS_LAMBDA(int j) { out(j) = field(edge * columns + j); });
  Kokkos::fence(); // MPI does not wait for kernels
  MPI_Sendrecv(out.data(), columns, MPI_UNSIGNED, to, 0, in.data(), columns, MPI_UNSIGNED, from, 0,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  Kokkos::parallel_for(
      "unpack", columns, KOKKOS_LAMBDA(int j) { field(halo * columns + j) = in(j); });
}

// Returns this rank's share of the checksum.
template <class BufferSpace> unsigned solve(int rank, int size) {
  const int first_row = all_rows * rank / size;
  const int rows = all_rows * (rank + 1) / size - first_row;
  const int first = first_row * columns;
  const int cells = rows * columns;
  const int above = (rank + size - 1) % size;
  const int below = (rank + 1) % size;
  Field field("field", cells + 2 * columns);
  Field next("next", cells + 2 * columns);
  const Kokkos::View<unsigned *, BufferSpace> out("out", columns);
  const Kokkos::View<unsigned *, BufferSpace> in("in", columns);
  Kokkos::parallel_for(
      "start", cells, KOKKOS_LAMBDA(int i) { field(columns + i) = first + i; });

  for (int step = 0; step < steps; step++) {
    shift(field, 1, above, rows + 1, below, out, in);
    shift(field, rows, below, 0, above, out, in);
    Kokkos::parallel_for(
        "update", cells, KOKKOS_LAMBDA(int i) {
          next(columns + i) = 3 * field(i) + (field(columns + i) >> 1) + 5 * field(2 * columns + i);
        });
    std::swap(field, next);
  }

  unsigned share = 0;
  Kokkos::parallel_reduce(
      "checksum", cells,
      KOKKOS_LAMBDA(int i, unsigned &sum) { sum += field(columns + i) * (2 * (first + i) + 1); },
      share);
  return share;
}

} // namespace

int main(int argc, char **argv) try {
  runup_options options = RUNUP_OPTIONS_INIT;
  options.falls_back = 1;
  const runup::KokkosGuard guard(argc, argv, options);
  const runup_info *info = runup_query();
  if (info->size > all_rows) {
    std::fprintf(stderr, "more ranks than rows\n");
    return EXIT_FAILURE;
  }

  unsigned share = runup::with_buffer_space(
      [info](auto space) { return solve<decltype(space)>(info->self->rank, info->size); });
  unsigned checksum = 0;
  MPI_Reduce(&share, &checksum, 1, MPI_UNSIGNED, MPI_SUM, 0, MPI_COMM_WORLD);
  if (info->self->rank == 0)
    std::printf("checksum %08x with %s buffers\n", checksum,
                runup_has(RUNUP_CAP_DEVICE_MPI) != 0 ? "device" : "host");
} catch (const runup::Error &) { // every rank is here, and rank 0 has printed why
  return EXIT_FAILURE;
}
