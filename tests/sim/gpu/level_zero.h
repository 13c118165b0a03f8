/* What the files of the simulated Level Zero driver share. The real loader finds it by the name of
 * Intel's, and asks it for tables of functions. */
#pragma once

#include "core.h"

#include <level_zero/ze_ddi.h>

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the header's name for
// it
struct _ze_device_handle_t {
  int first, count; /* of the simulator's devices */
  bool is_sub_device;
};

/* The groups of command queues, by their ordinals. */
enum { SIM_ZE_COMPUTE_ENGINE, SIM_ZE_COPY_ENGINE, SIM_ZE_ENGINES };

uint32_t sim_ze_engine_count(void);
ze_result_t sim_ze_result(int error);
ze_device_handle_t sim_ze_device(int tile);
ze_result_t sim_ze_find_extension(ze_driver_handle_t driver, const char *name, void **address);
void sim_ze_handle_faults(void);

#define SIM_ZE_TABLE(Name, name, ...)                                                              \
  ze_result_t zeGet##Name##ProcAddrTable(ze_api_version_t version,                                 \
                                         ze_##name##_dditable_t *table) {                          \
    (void)version;                                                                                 \
    *table = (ze_##name##_dditable_t){__VA_ARGS__};                                                \
    return ZE_RESULT_SUCCESS;                                                                      \
  }
