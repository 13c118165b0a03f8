// The choice that runup_buffer_create makes, for Kokkos Views.
#ifndef RUNUP_RUNUP_KOKKOS_HPP
#define RUNUP_RUNUP_KOKKOS_HPP

#include <Kokkos_Core.hpp>
#include <runup/runup.h>

#include <utility>

namespace runup {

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

// Calls work(space) with the memory space in which Views can be given to MPI, and returns what it
// returns. work is compiled for both spaces.
template <class Work> decltype(auto) with_buffer_space(Work &&work) {
  if (runup_has(RUNUP_CAP_KOKKOS_DEVICE_MPI) != 0)
    return std::forward<Work>(work)(DeviceSpace());
  return std::forward<Work>(work)(StagingSpace());
}

} // namespace runup

#endif
