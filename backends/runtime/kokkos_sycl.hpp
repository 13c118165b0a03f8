// The devices of Kokkos's SYCL back end, by UUID. In a build for the host, that back end is left to
// itself.
#pragma once

#include <Kokkos_Core.hpp>
#include <runup/runup_config.h>

#if defined(KOKKOS_ENABLE_SYCL) && RUNUP_HAVE_LEVEL_ZERO
#define RU_KOKKOS_DRIVES_SYCL 1

extern "C" {
#include "base/text.h"
}

#include <algorithm>
#include <cstring>
#include <exception>
#include <vector>

namespace ru_sycl {

inline bool is_level_zero(const sycl::device &device) {
  return device.get_backend() == sycl::backend::ext_oneapi_level_zero;
}

inline bool has_uuid(const sycl::device &device, const char *uuid) {
  return device.has(sycl::aspect::ext_intel_device_info_uuid) &&
         std::strcmp(
             ru_uuid_to_text(device.get_info<sycl::ext::intel::info::device::uuid>().data()).text,
             uuid) == 0;
}

// The list that Kokkos's device id counts in.
inline std::vector<sycl::device> list_devices() {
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
inline int number_of(const char *uuid) try {
  int number = 0;
  int found = -1;
  for (const sycl::device &device : list_devices()) {
    if (has_uuid(device, uuid) && (found < 0 || is_level_zero(device)))
      found = number;
    number++;
  }
  return found;
} catch (const std::exception &) {
  return -1;
}

inline bool runs_on(const char *uuid) {
  return has_uuid(Kokkos::DefaultExecutionSpace().sycl_queue().get_device(), uuid);
}

} // namespace ru_sycl

#else
#define RU_KOKKOS_DRIVES_SYCL 0

namespace ru_sycl {

inline int number_of(const char * /*uuid*/) {
  return -1;
}

inline bool runs_on(const char * /*uuid*/) {
  return false;
}

} // namespace ru_sycl
#endif
