// runup for a Parthenon code. Copy this file, and include it after Parthenon's headers.
#pragma once

#include <Kokkos_Core.hpp>
#include <runup/runup.hpp>
#include <runup/runup_kokkos.hpp>

#include <cstddef>
#include <string>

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
  runup_options chosen = runup::with_own_kokkos(RUNUP_OPTIONS_INIT);
  chosen.gpu = on_gpu ? RUNUP_GPU_DEFAULT : RUNUP_GPU_OFF;
  chosen.kokkos = RUNUP_KOKKOS_LEAVE;         // Parthenon always starts Kokkos itself
  chosen.device_mpi = RUNUP_DEVICE_MPI_LATER; // only then can its memory be checked
  chosen.waive_self = 1;                      // halos within one rank bypass MPI
  chosen.remedy =
      "With -DPARTHENON_ENABLE_HOST_COMM_BUFFERS=ON, Parthenon needs device buffers only for "
      "adaptive refinement, load balancing and histograms.";
  return chosen;
}

template <class Input>
bool is(Input &input, const std::string &block, const char *name, const char *value) {
  return input.DoesParameterExist(block, name) && input.GetString(block, name) == value;
}

// Blocks that move between ranks are sent from device memory, whatever the halos do.
template <class Input> bool moves_blocks(Input &input) {
  return is(input, "parthenon/mesh", "refinement", "adaptive") ||
         is(input, "parthenon/loadbalancing", "balancer", "automatic") ||
         is(input, "parthenon/loadbalancing", "balancer", "manual");
}

// Histograms are summed over the ranks in device memory.
template <class Input> bool writes_histograms(Input &input) {
  for (int number = 0; number < 1000; number++)
    if (is(input, "parthenon/output" + std::to_string(number), "file_type", "histogram"))
      return true;
  return false;
}

// For Parthenon's pool of halo buffers. With one rank they never reach MPI.
template <class View> View halo_buffer(const std::string &label, std::size_t size) {
  return runup_query()->size == 1 ? View(label, size) : runup::comm_view<View>(label, size);
}

// Collective, after ParthenonInitEnv. False on every rank, with the reason printed, if the job
// would hand MPI device memory that it cannot carry and that nothing stages.
template <class Input> bool can_run(Input &input) {
  const bool sends = !halos_on_host || moves_blocks(input);
  const bool reduces = writes_histograms(input);
  if (!on_gpu || runup_query()->size == 1 || !(sends || reduces))
    return true;

  runup_check_options check = RUNUP_CHECK_OPTIONS_INIT;
  check.check_ops = reduces ? RUNUP_OPS_COLLECTIVES : RUNUP_OPS_P2P;
  if (runup_check(&check) != RUNUP_OK)
    return false;
  if (runup_has(RUNUP_CAP_DEVICE_STAGING) != 0)
    return true;
  // Where trying was not safe the verdict is "untested", and the job may well work.
  const runup_verdict sum =
      runup_verdict_of(RUNUP_MEMORY_PROGRAM, RUNUP_OP_ALLREDUCE, RUNUP_ROUTE_GROUP);
  if (!sends && sum == RUNUP_WORKS)
    return true;
  return runup_query()->device_mpi != RUNUP_BROKEN && !(reduces && sum == RUNUP_BROKEN);
}

} // namespace runup_parthenon
