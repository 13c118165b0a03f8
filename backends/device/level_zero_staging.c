/* The Level Zero calls of staging. The program's memory belongs to its own contexts, but Intel's
 * driver answers for it, and copies it, in any context of the process. */
#include "device/level_zero_calls.h"

#include <stdint.h>
#include <string.h>

static _Thread_local int visited; /* the device of this thread's copies */

static int ordinal_of(ze_device_handle_t device) {
  const ru_ze_tile *tile = NULL;
  for (int ordinal = 0; (tile = ru_ze_tile_at(ordinal)); ordinal++)
    if (tile->device == device || tile->listed == device)
      return ordinal;
  return -1;
}

/* Nearly every node has one driver for its GPUs, and so takes one query. */
ru_pointer_info ru_device_locate(const void *pointer) {
  const ru_ze_tile *tile = NULL;
  ze_context_handle_t asked = NULL;
  for (int ordinal = 0; (tile = ru_ze_tile_at(ordinal)); ordinal++) {
    if (tile->context == asked)
      continue;
    asked = tile->context;
    ze_memory_allocation_properties_t memory = {.stype =
                                                    ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES};
    ze_device_handle_t device = NULL;
    if (zeMemGetAllocProperties(asked, pointer, &memory, &device) == ZE_RESULT_SUCCESS &&
        memory.type == ZE_MEMORY_TYPE_DEVICE)
      return (ru_pointer_info){.device = ordinal_of(device) < 0 ? ordinal : ordinal_of(device)};
  }
  return (ru_pointer_info){.device = -1};
}

bool ru_device_enter(int ordinal, ru_device_visit *visit, ru_device_error *error) {
  (void)error;
  *visit = (ru_device_visit){.saved = visited};
  visited = ordinal;
  return true;
}

void ru_device_leave(const ru_device_visit *visit) {
  visited = visit->saved;
}

/* The driver would take such a range for host memory, and crash on it. */
static bool leaves_its_allocation(ru_rows side, size_t bytes, size_t rows) {
  void *base = NULL;
  size_t size = 0;
  return zeMemGetAddressRange(ru_ze_tile_at(visited)->context, side.first, &base, &size) ==
             ZE_RESULT_SUCCESS &&
         (uintptr_t)side.first - (uintptr_t)base + ((rows - 1) * side.pitch) + bytes > size;
}

bool ru_device_queue_copy(ru_rows to, ru_rows from, size_t bytes, size_t rows,
                          ru_device_error *error) {
  if (leaves_its_allocation(to, bytes, rows) || leaves_its_allocation(from, bytes, rows))
    return ru_ze_succeeded("zeMemGetAddressRange", ZE_RESULT_ERROR_INVALID_SIZE, error);
  return ru_ze_copy(visited, to, from, bytes, rows, error);
}

bool ru_device_wait_for_copies(ru_device_error *error) {
  (void)error;
  return true;
}

/* `function` points at a function pointer. False if the driver lacks the extension. */
static bool find_extension(const char *name, void *function) {
  void *address = NULL;
  if (zeDriverGetExtensionFunctionAddress(ru_ze_tile_at(visited)->driver, name, &address) !=
      ZE_RESULT_SUCCESS)
    return false;
  memcpy(function, (const void *)&address, sizeof address);
  return address != NULL;
}

/* Without Intel's extension the copies still work, and pin their pages each time. */
bool ru_device_pin(void *memory, size_t bytes, ru_device_error *error) {
  static const char name[] = "zexDriverImportExternalPointer";
  ze_result_t (*import)(ze_driver_handle_t, void *, size_t) = NULL;
  return !find_extension(name, (void *)&import) ||
         ru_ze_succeeded(name, import(ru_ze_tile_at(visited)->driver, memory, bytes), error);
}

void ru_device_unpin(void *memory) {
  ze_result_t (*release)(ze_driver_handle_t, void *) = NULL;
  if (find_extension("zexDriverReleaseImportedPointer", (void *)&release))
    (void)release(ru_ze_tile_at(visited)->driver, memory);
}
