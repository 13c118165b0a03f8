/* The HSA runtime, which lies beneath HIP and beneath OpenMP offload. Its calls start nothing. */
#include "core.h"

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

enum { CPU_AGENT = 1, FIRST_GPU_AGENT };

static bool has_started(void) {
  return sim_device_count() > 0 || sim_find("first-call", SIM_ANY_DEVICE) >= 0;
}

hsa_status_t hsa_system_get_info(hsa_system_info_t attribute, void *value) {
  if (!has_started())
    return HSA_STATUS_ERROR_NOT_INITIALIZED;
  if (attribute != HSA_SYSTEM_INFO_VERSION_MAJOR)
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  *(uint16_t *)value = 1;
  return HSA_STATUS_SUCCESS;
}

/* It does not know managed memory that can move, nor what the virtual memory calls have mapped. */
// NOLINTBEGIN(readability-non-const-parameter): the vendor's signature
hsa_status_t hsa_amd_pointer_info(const void *ptr, hsa_amd_pointer_info_t *info,
                                  void *(*alloc)(size_t), uint32_t *num_agents_accessible,
                                  hsa_agent_t **accessible) {
  // NOLINTEND(readability-non-const-parameter)
  (void)alloc, (void)num_agents_accessible, (void)accessible;
  if (!has_started())
    return HSA_STATUS_ERROR_NOT_INITIALIZED;
  sim_tally(SIM_POINTER_QUERIES, 1);
  sim_allocation memory;
  info->type = HSA_EXT_POINTER_TYPE_UNKNOWN;
  if (!sim_lookup(ptr, &memory) || memory.kind & (SIM_MANAGED | SIM_MAPPED))
    return HSA_STATUS_SUCCESS;
  info->type = HSA_EXT_POINTER_TYPE_HSA;
  info->agentBaseAddress = memory.base;
  info->sizeInBytes = memory.size;
  info->agentOwner.handle = memory.kind == SIM_PINNED ? CPU_AGENT : FIRST_GPU_AGENT + memory.device;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_agent_get_info(hsa_agent_t agent, hsa_agent_info_t attribute, void *value) {
  const sim_device *device = sim_device_at((int)agent.handle - FIRST_GPU_AGENT);
  if (attribute == HSA_AGENT_INFO_DEVICE)
    *(hsa_device_type_t *)value = device ? HSA_DEVICE_TYPE_GPU : HSA_DEVICE_TYPE_CPU;
  else if ((int)attribute == HSA_AMD_AGENT_INFO_BDFID)
    *(uint32_t *)value = device ? (device->pci_bus << 8) | (device->pci_device << 3) : 0;
  else if ((int)attribute == HSA_AMD_AGENT_INFO_DOMAIN)
    *(uint32_t *)value = device ? device->pci_domain : 0;
  else
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  return HSA_STATUS_SUCCESS;
}
