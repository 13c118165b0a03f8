// Kokkos 3.4 to 5. Its settings type changed in 3.7; the command line is the one way in that every
// version has, and the only one that keeps the user's flags.
#include "runtime/kokkos.h"

#include "runtime/kokkos_architecture.hpp"
#include "runtime/kokkos_sycl.hpp"

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <string>
#include <vector>

#if (defined(KOKKOS_ENABLE_CUDA) && defined(KOKKOS_ENABLE_IMPL_CUDA_MALLOC_ASYNC)) ||              \
    (defined(KOKKOS_ENABLE_HIP) && defined(KOKKOS_ENABLE_IMPL_HIP_MALLOC_ASYNC))
#define USES_POOL true
#else
#define USES_POOL false
#endif

#if defined(__HIP_DEVICE_COMPILE__) || defined(__CUDA_ARCH__) || defined(__SYCL_DEVICE_ONLY__)
// Clang would emit the constants below for the device too, where their functions do not exist.
#elif defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP) || RU_KOKKOS_DRIVES_SYCL
namespace {

using DeviceSpace = Kokkos::DefaultExecutionSpace::memory_space;

void *allocate(size_t bytes, void * /*context*/) {
  try {
    return Kokkos::kokkos_malloc<DeviceSpace>("runup check", bytes);
  } catch (const std::exception &) {
    return nullptr;
  }
}

void release(void *memory, void * /*context*/) {
  Kokkos::kokkos_free<DeviceSpace>(memory);
}

constexpr runup_allocator allocator = {sizeof(runup_allocator), "Kokkos", allocate, release,
                                       nullptr};

} // namespace

const ru_kokkos_traits ru_kokkos = {KOKKOS_VERSION,
                                    true,
                                    USES_POOL,
                                    &allocator,
                                    RU_KOKKOS_ARCHITECTURES,
                                    RU_KOKKOS_DRIVES_SYCL != 0};
#else
const ru_kokkos_traits ru_kokkos = {KOKKOS_VERSION, false, USES_POOL, nullptr, nullptr, false};
#endif

namespace {

void initialize(int *argc, char **argv, int device_id) {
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

} // namespace

bool ru_kokkos_running(void) {
  return Kokkos::is_initialized();
}

bool ru_kokkos_ended(void) {
#if KOKKOS_VERSION >= 30700
  return Kokkos::is_finalized();
#else
  return false;
#endif
}

bool ru_kokkos_start(int *argc, char **argv, int device_id, char *error, size_t capacity) {
  try {
    initialize(argc, argv, device_id);
    return true;
  } catch (const std::exception &thrown) {
    const std::string words = thrown.what();
    (void)std::snprintf(error, capacity, "%s", words.substr(0, words.find('\n')).c_str());
    return false;
  }
}

int ru_kokkos_device(void) {
#if defined(KOKKOS_ENABLE_CUDA)
  return Kokkos::is_initialized() ? Kokkos::DefaultExecutionSpace().cuda_device() : -1;
#elif defined(KOKKOS_ENABLE_HIP)
  return Kokkos::is_initialized() ? Kokkos::DefaultExecutionSpace().hip_device() : -1;
#else
  return -1;
#endif
}

int ru_kokkos_number_of(const char *uuid) {
  return ru_sycl::number_of(uuid);
}

bool ru_kokkos_runs_on(const char *uuid) {
  return Kokkos::is_initialized() && ru_sycl::runs_on(uuid);
}

void ru_kokkos_end(void) {
  if (Kokkos::is_initialized())
    Kokkos::finalize();
}
