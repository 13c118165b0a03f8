/* The Level Zero calls of staging. The program's memory belongs to its own contexts, but Intel's
 * driver answers for it, and copies it, in any context of the process. */
#include "device/level_zero_calls.h"

#include "base/system.h"

#include <stdatomic.h>
#include <stdlib.h>

/* Shared memory may name no device. */
static int ordinal_of(ze_device_handle_t device, int otherwise) {
  const ru_ze_tile *tile = NULL;
  for (int ordinal = 0; (tile = ru_ze_tile_at(ordinal)); ordinal++)
    if (tile->device == device || tile->listed == device)
      return ordinal;
  return otherwise;
}

/* After a failed zeInit the loader unloads the driver, but still calls into it. */
static bool has_driver(void) {
  return ru_library_is_loaded("libze_intel_gpu") || getenv("ZE_ENABLE_ALT_DRIVERS");
}

/* Starting the driver would fix its mask, which the program may be yet to set. */
static bool has_started(void) {
  static atomic_bool is_known;
  uint32_t drivers = 0;
  if (!is_known && has_driver() && zeDriverGet(&drivers, NULL) == ZE_RESULT_SUCCESS && drivers > 0)
    is_known = true;
  return is_known;
}

/* Nearly every node has one driver for its GPUs, and so asks one context. */
ru_pointer_info ru_device_locate(const void *pointer) {
  const ru_ze_tile *tile = NULL;
  ze_context_handle_t asked = NULL;
  for (int ordinal = 0; has_started() && (tile = ru_ze_tile_at(ordinal)); ordinal++) {
    if (tile->context == asked)
      continue;
    asked = tile->context;
    ze_memory_allocation_properties_t memory = {.stype =
                                                    ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES};
    ze_device_handle_t device = NULL;
    if (zeMemGetAllocProperties(asked, pointer, &memory, &device) != ZE_RESULT_SUCCESS ||
        (memory.type != ZE_MEMORY_TYPE_DEVICE && memory.type != ZE_MEMORY_TYPE_SHARED))
      continue;
    void *start = NULL;
    size_t bytes = 0;
    (void)zeMemGetAddressRange(asked, pointer, &start, &bytes);
    return (ru_pointer_info){
        memory.type == ZE_MEMORY_TYPE_SHARED ? RU_MANAGED_MEMORY : RU_PLAIN_MEMORY,
        ordinal_of(device, ordinal), .start = (uintptr_t)start, .bytes = bytes};
  }
  return (ru_pointer_info){RU_HOST_MEMORY};
}

/* A program cannot reset a device. */
uint64_t ru_device_context_id(const ru_pointer_info *memory) {
  return (uint64_t)memory->device + 1;
}

bool ru_device_enter(const ru_pointer_info *memory, ru_device_scope *scope,
                     ru_device_error *error) {
  (void)error;
  scope->device = memory->device;
  return true;
}

void ru_device_leave(const ru_device_scope *scope) {
  (void)scope;
}

/* Each tile has one command list, whose copies have ended when their call returns. */
bool ru_device_create_stream(ru_device_scope *scope, ru_device_error *error) {
  (void)scope, (void)error;
  return true;
}

bool ru_device_queue_copy(const ru_device_scope *scope, ru_device_rows rows,
                          ru_device_error *error) {
  return ru_ze_copy(scope->device, rows, error);
}

bool ru_device_queue_batch(const ru_device_scope *scope, ru_device_batch *batch) {
  (void)scope, (void)batch;
  return false;
}

bool ru_device_wait_for_copies(const ru_device_scope *scope, ru_device_error *error) {
  (void)scope, (void)error;
  return true;
}

/* Level Zero has no list of the program's queues. But those share the first compute engine, which
 * takes its work in turn. */
void ru_device_wait_for_all(const ru_device_scope *scope) {
  const ru_ze_tile *tile = ru_ze_tile_at(scope->device);
  const ze_command_queue_desc_t waits = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                         .mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS};
  ze_command_list_handle_t list = NULL;
  if (zeCommandListCreateImmediate(tile->context, tile->device, &waits, &list) != ZE_RESULT_SUCCESS)
    return;
  (void)zeCommandListAppendBarrier(list, NULL, 0, NULL);
  (void)zeCommandListDestroy(list);
}

const char ru_device_how_to_wait[] = "wait() on its queue";

/* This needs an extension of Intel's. */
bool ru_device_pin(const ru_device_scope *scope, void *memory, size_t bytes) {
  ze_driver_handle_t driver = ru_ze_tile_at(scope->device)->driver;
  ze_result_t (*import)(ze_driver_handle_t, void *, size_t) = NULL;
  ze_result_t code = zeDriverGetExtensionFunctionAddress(driver, "zexDriverImportExternalPointer",
                                                         (void **)&import);
  return code == ZE_RESULT_SUCCESS && import && import(driver, memory, bytes) == ZE_RESULT_SUCCESS;
}
