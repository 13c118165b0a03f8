// The start-up with the program's own Kokkos, and Views that MPI can send. runup may have been
// built with that Kokkos or without any.
#ifndef RUNUP_RUNUP_KOKKOS_HPP
#define RUNUP_RUNUP_KOKKOS_HPP

#include <Kokkos_Core.hpp>
#include <runup/detail/kokkos_bridge.hpp>
#include <runup/runup.hpp>

#include <string>
#include <utility>

namespace runup {

// These options, for a start with the Kokkos that this file is compiled against.
inline runup_options with_own_kokkos(runup_options options) {
  options.own_kokkos = detail::kokkos_bridge();
  return options;
}

// A ScopeGuard that starts, checks and ends the program's own Kokkos.
class KokkosGuard : public ScopeGuard {
public:
  KokkosGuard() : KokkosGuard(RUNUP_OPTIONS_INIT) {}
  explicit KokkosGuard(const runup_options &options) : ScopeGuard(with_own_kokkos(options)) {}
  KokkosGuard(int &argc, char **&argv) : KokkosGuard(argc, argv, RUNUP_OPTIONS_INIT) {}
  KokkosGuard(int &argc, char **&argv, const runup_options &options)
      : ScopeGuard(argc, argv, with_own_kokkos(options)) {}
};

using DeviceSpace = Kokkos::DefaultExecutionSpace::memory_space;

// Host memory that both kernels and any MPI can reach.
#if defined(KOKKOS_HAS_SHARED_HOST_PINNED_SPACE)
using StagingSpace = Kokkos::SharedHostPinnedSpace;
#elif defined(KOKKOS_ENABLE_CUDA)
using StagingSpace = Kokkos::CudaHostPinnedSpace;
#elif defined(KOKKOS_ENABLE_HIP)
using StagingSpace = Kokkos::Experimental::HIPHostPinnedSpace;
#else
using StagingSpace = Kokkos::HostSpace;
#endif

namespace detail {
// If runup has no Kokkos, it knows that memory only as the allocator that the program has passed.
inline bool mpi_carries_views() {
  return runup_has(RUNUP_CAP_KOKKOS_DEVICE_MPI) != 0 &&
         (runup_query()->kokkos_version[0] != '\0' || runup_has(RUNUP_CAP_DEVICE_MPI) != 0);
}
} // namespace detail

// Calls work(space) with the memory space in which Views can be given to MPI, and returns what it
// returns. work is compiled for both spaces.
template <class Work> decltype(auto) with_buffer_space(Work &&work) {
  if (detail::mpi_carries_views())
    return std::forward<Work>(work)(DeviceSpace());
  return std::forward<Work>(work)(StagingSpace());
}

// A new View of the given type that can be handed to MPI. Where MPI cannot carry device memory, it
// lies in pinned host memory, which kernels reach too.
template <class View, class... Extents>
View comm_view(const std::string &label, Extents... extents) {
  using Data = typename View::non_const_data_type;
  using Layout = typename View::array_layout;
  using Space = typename View::memory_space;
  if (Kokkos::SpaceAccessibility<Kokkos::HostSpace, Space>::accessible ||
      detail::mpi_carries_views())
    return Kokkos::View<Data, Layout, Space>(label, extents...);
  // Kokkos assigns between two spaces only by way of this one. The result still owns the memory.
  const Kokkos::View<Data, Layout, Kokkos::AnonymousSpace> pinned =
      Kokkos::View<Data, Layout, StagingSpace>(label, extents...);
  return pinned;
}

} // namespace runup

#endif
