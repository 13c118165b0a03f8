// runup for a Parthenon code. Copy this file, and include it after Parthenon's headers.
#pragma once

#include <Kokkos_Core.hpp>
#include <runup/runup.hpp>

#include <exception>

namespace runup_parthenon {

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
constexpr bool on_gpu = true;
#else
constexpr bool on_gpu = false;
#endif

#ifdef PARTHENON_ENABLE_HOST_COMM_BUFFERS
constexpr bool halos_on_host = true;
#else
constexpr bool halos_on_host = false;
#endif

// For the ScopeGuard, which comes before ParthenonInitEnv.
inline runup_options options() {
  runup_options chosen = RUNUP_OPTIONS_INIT;
  chosen.gpu = on_gpu ? RUNUP_GPU_DEFAULT : RUNUP_GPU_OFF;
  chosen.kokkos = RUNUP_KOKKOS_LEAVE;         // Parthenon always starts Kokkos itself
  chosen.device_mpi = RUNUP_DEVICE_MPI_LATER; // only then can its memory be checked
  chosen.waive_self = 1;                      // halos within one rank bypass MPI
  chosen.remedy =
#ifdef KOKKOS_ENABLE_IMPL_CUDA_MALLOC_ASYNC
      "If only Kokkos's memory fails, rebuild with -DKokkos_ENABLE_IMPL_CUDA_MALLOC_ASYNC=OFF. "
#endif
      "With -DPARTHENON_ENABLE_HOST_COMM_BUFFERS=ON, Parthenon needs device buffers only for "
      "adaptive refinement and load balancing.";
  return chosen;
}

// Blocks that move between ranks are sent from device memory, whatever the halos do.
template <class Input> bool moves_blocks(Input &input) {
  const auto is = [&input](const char *block, const char *name, const char *value) {
    return input.DoesParameterExist(block, name) && input.GetString(block, name) == value;
  };
  return is("parthenon/mesh", "refinement", "adaptive") ||
         is("parthenon/loadbalancing", "balancer", "automatic") ||
         is("parthenon/loadbalancing", "balancer", "manual");
}

// Collective, after ParthenonInitEnv. False on every rank, with the reason printed, if the job
// would hand MPI device memory that it cannot carry.
template <class Input> bool can_run(Input &input) {
  if (!on_gpu || runup_query()->size == 1 || (halos_on_host && !moves_blocks(input)))
    return true;

  using Space = Kokkos::DefaultExecutionSpace::memory_space;
  runup_allocator allocator = RUNUP_ALLOCATOR_INIT;
  allocator.name = "Kokkos";
  allocator.allocate = [](size_t bytes, void *) -> void * {
    try {
      return Kokkos::kokkos_malloc<Space>("runup check", bytes);
    } catch (const std::exception &) {
      return nullptr;
    }
  };
  allocator.release = [](void *memory, void *) { Kokkos::kokkos_free<Space>(memory); };
  runup_check_options check = RUNUP_CHECK_OPTIONS_INIT;
  check.allocator = &allocator;
  // Where trying was not safe the verdict is "untested", and the job may well work.
  return runup_check(&check) == RUNUP_OK && runup_query()->device_mpi != RUNUP_BROKEN;
}

} // namespace runup_parthenon
