/* RUNUP_MEMORY_BIND=near-device: taking host memory from the NUMA domains of the rank's devices. */
#pragma once

#include "placement/devices/device_list.h"
#include "placement/input.h"
#include "placement/lazy_topology.h"

typedef struct ru_memory_binding {
  char domains[32]; /* as in runup_rank */
} ru_memory_binding;

/* Call this as the rank gets its devices. */
ru_memory_binding ru_bind_memory(const ru_placement_input *in, const ru_device_list *devices,
                                 const ru_cpus *cpus, ru_lazy_topology *node);
