// The devices of Kokkos's SYCL back end, by UUID. In a build for the host, that back end is left to
// itself.
#ifndef RUNUP_DETAIL_KOKKOS_SYCL_HPP
#define RUNUP_DETAIL_KOKKOS_SYCL_HPP

#include <Kokkos_Core.hpp>
#include <runup/runup_config.h>

#if defined(KOKKOS_ENABLE_SYCL) && RUNUP_HAVE_LEVEL_ZERO
#define RUNUP_KOKKOS_DRIVES_SYCL

#include <algorithm>
#include <exception>
#include <string>
#include <vector>

namespace runup {
namespace detail {

inline bool is_level_zero(const sycl::device &device) {
  return device.get_backend() == sycl::backend::ext_oneapi_level_zero;
}

inline bool has_uuid(const sycl::device &device, std::string uuid) {
  if (!device.has(sycl::aspect::ext_intel_device_info_uuid))
    return false;
  std::string digits;
  for (const unsigned char byte : device.get_info<sycl::ext::intel::info::device::uuid>())
    digits += {"0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16]};
  uuid.erase(std::remove(uuid.begin(), uuid.end(), '-'), uuid.end());
  return uuid == digits;
}

// The list that Kokkos's device id counts in.
inline std::vector<sycl::device> list_sycl_devices() {
#if KOKKOS_VERSION < 40300
  return sycl::device::get_devices(sycl::info::device_type::gpu);
#elif defined(KOKKOS_ARCH_INTEL_GPU)
  std::vector<sycl::device> devices = sycl::device::get_devices(sycl::info::device_type::gpu);
  devices.erase(std::stable_partition(devices.begin(), devices.end(), is_level_zero),
                devices.end());
  return devices;
#else
  return sycl::device::get_devices();
#endif
}

// A GPU may be listed for OpenCL too, and MPI cannot carry that back end's memory.
inline int sycl_number_of(const char *uuid) try {
  int number = 0;
  int found = -1;
  for (const sycl::device &device : list_sycl_devices()) {
    if (has_uuid(device, uuid) && (found < 0 || is_level_zero(device)))
      found = number;
    number++;
  }
  return found;
} catch (const std::exception &) {
  return -1;
}

inline bool sycl_runs_on(const char *uuid) {
  return has_uuid(Kokkos::DefaultExecutionSpace().sycl_queue().get_device(), uuid);
}

} // namespace detail
} // namespace runup

#endif
#endif
