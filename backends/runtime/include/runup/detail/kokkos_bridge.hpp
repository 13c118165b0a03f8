// The bridge to Kokkos 3.4 to 5. librunup compiles it for the Kokkos that it is built with, and a
// program for its own.
#ifndef RUNUP_DETAIL_KOKKOS_BRIDGE_HPP
#define RUNUP_DETAIL_KOKKOS_BRIDGE_HPP

#include <Kokkos_Core.hpp>
#include <runup/detail/kokkos_architecture.hpp>
#include <runup/detail/kokkos_sycl.hpp>
#include <runup/runup_kokkos_bridge.h>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <string>
#include <vector>

namespace runup {
namespace detail {

// Kokkos's settings type changed in 3.7. The command line is the one way in that every version has,
// and the only one that keeps the user's flags.
inline void initialize_kokkos(int *argc, char **argv, int device_id) {
  std::string program = "program";
  std::string device_flag = "--kokkos-device-id=" + std::to_string(device_id);
  const bool has_arguments = argc != nullptr && argv != nullptr && *argc > 0;
  std::vector<char *> arguments{&program.front()};
  if (has_arguments)
    arguments.assign(argv, argv + *argc);
  if (device_id >= 0)
    arguments.push_back(&device_flag.front());
  int count = static_cast<int>(arguments.size());
  arguments.push_back(nullptr);

  Kokkos::initialize(count, arguments.data());

  if (!has_arguments)
    return;
  char **end =
      std::remove_copy(arguments.data(), arguments.data() + count, argv, &device_flag.front());
  if (end != argv + *argc)
    *end = nullptr;
  *argc = static_cast<int>(end - argv);
}

inline bool start_kokkos(int *argc, char **argv, int device_id, char *error, size_t capacity) {
  try {
    initialize_kokkos(argc, argv, device_id);
    return true;
  } catch (const std::exception &thrown) {
    const std::string words = thrown.what();
    (void)std::snprintf(error, capacity, "%s", words.substr(0, words.find('\n')).c_str());
    return false;
  }
}

inline bool kokkos_has_ended() {
#if KOKKOS_VERSION >= 30700
  return Kokkos::is_finalized();
#else
  return false;
#endif
}

inline void *allocate_with_kokkos(size_t bytes, void * /*context*/) {
  try {
    return Kokkos::kokkos_malloc<Kokkos::DefaultExecutionSpace::memory_space>("runup check", bytes);
  } catch (const std::exception &) {
    return nullptr;
  }
}

inline void release_with_kokkos(void *memory, void * /*context*/) {
  Kokkos::kokkos_free<Kokkos::DefaultExecutionSpace::memory_space>(memory);
}

inline void describe_gpu(runup_kokkos_bridge &bridge, const char *backend) {
  static const runup_allocator allocator = {sizeof(runup_allocator), "Kokkos", allocate_with_kokkos,
                                            release_with_kokkos, nullptr};
  bridge.uses_gpu = true;
  bridge.backend = backend;
  bridge.architectures = RUNUP_KOKKOS_ARCHITECTURES;
  bridge.allocator = &allocator;
#if (defined(KOKKOS_ENABLE_CUDA) && defined(KOKKOS_ENABLE_IMPL_CUDA_MALLOC_ASYNC)) ||              \
    (defined(KOKKOS_ENABLE_HIP) && defined(KOKKOS_ENABLE_IMPL_HIP_MALLOC_ASYNC))
  bridge.uses_pool = true;
#endif
}

inline runup_kokkos_bridge describe_kokkos() {
  runup_kokkos_bridge bridge = RUNUP_SIZED_INIT(runup_kokkos_bridge);
  bridge.version = KOKKOS_VERSION;
  bridge.running = [] { return Kokkos::is_initialized(); };
  bridge.ended = kokkos_has_ended;
  bridge.start = start_kokkos;
  bridge.end = [] { Kokkos::finalize(); };
#if defined(KOKKOS_ENABLE_CUDA)
  describe_gpu(bridge, "cuda");
  bridge.device = [] { return Kokkos::DefaultExecutionSpace().cuda_device(); };
#elif defined(KOKKOS_ENABLE_HIP)
  describe_gpu(bridge, "hip");
  bridge.device = [] { return Kokkos::DefaultExecutionSpace().hip_device(); };
#elif defined(RUNUP_KOKKOS_DRIVES_SYCL)
  describe_gpu(bridge, "level-zero");
  bridge.has_own_numbers = true;
  bridge.number_of = sycl_number_of;
  bridge.runs_on = sycl_runs_on;
#endif
  return bridge;
}

inline const runup_kokkos_bridge *kokkos_bridge() {
  static const runup_kokkos_bridge bridge = describe_kokkos();
  return &bridge;
}

} // namespace detail
} // namespace runup

#endif
