/* The devices of the simulated Level Zero driver. The simulator's devices are its tiles. */
#include "level_zero.h"

#include <stdio.h>
#include <string.h>

static struct _ze_device_handle_t tiles[SIM_MAX_DEVICES], cards[SIM_MAX_DEVICES],
    npu = {.first = -1};
static ze_device_handle_t listed[SIM_MAX_DEVICES + 1];
static uint32_t listed_count;

ze_result_t sim_ze_result(int error) {
  switch (error) {
  case SIM_OK:
    return ZE_RESULT_SUCCESS;
  case SIM_OUT_OF_MEMORY:
    return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
  case SIM_NO_DEVICE:
    return ZE_RESULT_ERROR_UNINITIALIZED;
  case SIM_UNAVAILABLE:
    return ZE_RESULT_ERROR_DEVICE_LOST;
  default:
    return error > 0xffff ? (ze_result_t)error : ZE_RESULT_ERROR_INVALID_ARGUMENT;
  }
}

static int card_of(int tile) {
  return sim_device_at(tile)->physical / sim_tiles_per_card();
}

ze_device_handle_t sim_ze_device(int tile) {
  return &tiles[tile];
}

/* A card of which the mask leaves one tile is listed as that tile, with no sub-devices. */
static void list_devices(void) {
  if (sim_number("SIM_NPU", 0))
    listed[listed_count++] = &npu;
  for (int first = 0, count = 0; first < sim_device_count(); first += count) {
    for (count = 1; sim_lists_cards() && first + count < sim_device_count() &&
                    card_of(first + count) == card_of(first);)
      count++;
    cards[first] = (struct _ze_device_handle_t){first, count, false};
    for (int i = first; i < first + count; i++)
      tiles[i] = (struct _ze_device_handle_t){i, 1, count > 1};
    uint32_t place = listed_count++;
    for (; place > 0 && card_of(first) == sim_number("SIM_NEWER_CARD", -1) &&
           listed[place - 1] != &npu && card_of(listed[place - 1]->first) != card_of(first);
         place--)
      listed[place] = listed[place - 1];
    listed[place] = count > 1 ? &cards[first] : &tiles[first];
  }
}

static ze_result_t init(ze_init_flags_t flags) {
  (void)flags;
  int error = sim_enter("zeInit");
  if (listed_count == 0 && (!error || error == SIM_NO_DEVICE)) {
    list_devices();
    sim_ze_handle_faults();
  }
  return sim_ze_result(error == SIM_NO_DEVICE && listed_count > 0 ? SIM_OK : error);
}

/* As every call that lists things does: 0 asks for the count. */
static uint32_t settle_count(uint32_t *count, uint32_t there_are, const void *list) {
  bool fills = list && *count > 0;
  *count = *count == 0 || *count > there_are ? there_are : *count;
  return fills ? *count : 0;
}

static ze_result_t get_drivers(uint32_t *count, ze_driver_handle_t *drivers) {
  if (settle_count(count, 1, drivers))
    drivers[0] = (ze_driver_handle_t)&listed_count;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_api_version(ze_driver_handle_t driver, ze_api_version_t *version) {
  (void)driver;
  *version = ZE_API_VERSION_1_3;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_driver_properties(ze_driver_handle_t driver, ze_driver_properties_t *out) {
  (void)driver;
  out->driverVersion = 0x01030000 + (uint32_t)sim_number("SIM_DRIVER_VERSION", 27642);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_devices(ze_driver_handle_t driver, uint32_t *count,
                               ze_device_handle_t *out) {
  (void)driver;
  for (uint32_t i = 0, filled = settle_count(count, listed_count, out); i < filled; i++)
    out[i] = listed[i];
  return sim_ze_result(sim_injected_error("zeDeviceGet"));
}

static ze_result_t get_tiles(ze_device_handle_t device, uint32_t *count, ze_device_handle_t *out) {
  uint32_t filled = settle_count(count, device->count > 1 ? (uint32_t)device->count : 0, out);
  for (uint32_t i = 0; i < filled; i++)
    out[i] = &tiles[device->first + (int)i];
  return ZE_RESULT_SUCCESS;
}

/* A tile's UUID is its card's, with the tile's number from 1 in the last byte. */
static ze_result_t get_properties(ze_device_handle_t device, ze_device_properties_t *out) {
  *out = (ze_device_properties_t){out->stype, out->pNext, ZE_DEVICE_TYPE_VPU, .vendorId = 0x8086};
  const sim_device *tile = sim_device_at(device->first);
  if (!tile)
    return ZE_RESULT_SUCCESS;
  out->type = ZE_DEVICE_TYPE_GPU;
  out->deviceId = 0x0bd6;
  out->flags = (tile->integrated ? ZE_DEVICE_PROPERTY_FLAG_INTEGRATED : 0) |
               (device->is_sub_device ? ZE_DEVICE_PROPERTY_FLAG_SUBDEVICE : 0);
  snprintf(out->name, sizeof out->name, "%s", tile->name);
  memcpy(out->uuid.id, tile->uuid, SIM_UUID_BYTES);
  if (device->count > 1)
    out->uuid.id[SIM_UUID_BYTES - 1] = 0;
  return sim_ze_result(sim_injected_error("zeDeviceGetProperties"));
}

static ze_result_t get_memories(ze_device_handle_t device, uint32_t *count,
                                ze_device_memory_properties_t *out) {
  if (settle_count(count, 1, out))
    out->totalSize = sim_device_at(device->first)->memory * (size_t)device->count;
  return ZE_RESULT_SUCCESS;
}

uint32_t sim_ze_engine_count(void) {
  return sim_number("SIM_COPY_ENGINE", 1) ? SIM_ZE_ENGINES : 1;
}

static ze_result_t get_engines(ze_device_handle_t device, uint32_t *count,
                               ze_command_queue_group_properties_t *out) {
  (void)device;
  for (uint32_t i = 0, filled = settle_count(count, sim_ze_engine_count(), out); i < filled; i++) {
    out[i].numQueues = 1;
    out[i].flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY |
                   (i == SIM_ZE_COMPUTE_ENGINE ? ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE : 0);
  }
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_address(ze_device_handle_t device, ze_pci_ext_properties_t *out) {
  const sim_device *tile = sim_device_at(device->first);
  out->address = (ze_pci_address_ext_t){tile->pci_domain, tile->pci_bus, tile->pci_device, 0};
  return sim_ze_result(sim_injected_error("zeDevicePciGetPropertiesExt"));
}

/* This is how runup binds. The log has it as the thread's choice, so that tests read alike for all
 * vendors. */
static ze_result_t get_status(ze_device_handle_t device) {
  int error = sim_enter("zeDeviceGetStatus");
  if (!error)
    error = sim_select(device->first);
  return sim_ze_result(error ? error : sim_use_context());
}

static ze_result_t create_context(ze_driver_handle_t driver, const ze_context_desc_t *wanted,
                                  ze_context_handle_t *out) {
  (void)wanted;
  *out = (ze_context_handle_t)driver;
  return sim_ze_result(sim_injected_error("zeContextCreate"));
}

SIM_ZE_TABLE(Global, global, .pfnInit = init)
SIM_ZE_TABLE(Driver, driver, .pfnGet = get_drivers, .pfnGetApiVersion = get_api_version,
             .pfnGetProperties = get_driver_properties,
             .pfnGetExtensionFunctionAddress = sim_ze_find_extension)
SIM_ZE_TABLE(Device, device, .pfnGet = get_devices, .pfnGetSubDevices = get_tiles,
             .pfnGetProperties = get_properties, .pfnGetMemoryProperties = get_memories,
             .pfnGetCommandQueueGroupProperties = get_engines, .pfnGetStatus = get_status,
             .pfnPciGetPropertiesExt = get_address)
SIM_ZE_TABLE(Context, context, .pfnCreate = create_context)
