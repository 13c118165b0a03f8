/* Level Zero on Intel GPUs. It has no current device, so the rank's device is kept here. */
#include "device/level_zero_calls.h"

#include "base/text.h"
#include "vendor/intel_tiles.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/param.h>

const ru_vendor *const ru_backend = &ru_intel;

enum { MOST_TILES = 256, MOST_DRIVERS = 16, ALIGNMENT = 64 };

static struct {
  pthread_once_t once;
  ru_device_error error; /* why there is no tile */
  int count, listed_count;
  ru_ze_tile tiles[MOST_TILES];
} node = {.once = PTHREAD_ONCE_INIT};

static atomic_int bound = -1;

static const char *describe_result(ze_result_t code) {
  switch (code) {
  case ZE_RESULT_ERROR_UNINITIALIZED:
    return "no driver has started";
  case ZE_RESULT_ERROR_DEVICE_LOST:
    return "the device hung or was reset";
  case ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY:
    return "out of host memory";
  case ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY:
    return "out of memory";
  case ZE_RESULT_ERROR_UNSUPPORTED_VERSION:
    return "the versions of the loader, its layers and the driver do not fit";
  case ZE_RESULT_ERROR_UNSUPPORTED_FEATURE:
    return "not supported";
  default:
    return "see ze_result_t";
  }
}

bool ru_ze_succeeded(const char *call, ze_result_t code, ru_device_error *error) {
  if (code == ZE_RESULT_SUCCESS)
    return true;
  *error = (ru_device_error){.fault = code == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY
                                          ? RU_FAULT_OUT_OF_MEMORY
                                          : RU_FAULT_OTHER};
  RU_FORMAT(error->text, "%s: error 0x%x, %s", call, (unsigned)code, describe_result(code));
  return false;
}

#define CALL(function, error, ...)                                                                 \
  ru_ze_succeeded(#function, RU_GPU_CALL(function, __VA_ARGS__), error)

/* ---- Finding the tiles ---- */

static bool add_tiles(ru_ze_tile tile) {
  ze_device_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
  if (!CALL(zeDeviceGetProperties, &node.error, tile.listed, &properties))
    return false;
  if (properties.type != ZE_DEVICE_TYPE_GPU)
    return true;
  ze_device_handle_t parts[16];
  uint32_t count = RU_COUNT(parts);
  if (!CALL(zeDeviceGetSubDevices, &node.error, tile.listed, &count, parts))
    return false;
  /* The sub-devices of a tile are only its engines. */
  bool is_split = count > 1 && !(properties.flags & ZE_DEVICE_PROPERTY_FLAG_SUBDEVICE);
  tile.listed_number = node.listed_count++;
  for (uint32_t i = 0; i < (is_split ? count : 1) && node.count < MOST_TILES; i++) {
    tile.device = is_split ? parts[i] : tile.listed;
    tile.tile_number = is_split ? (int)i : -1;
    node.tiles[node.count++] = tile;
  }
  return true;
}

/* A context takes nothing from any device until memory is allocated in it. */
static bool add_driver(ze_driver_handle_t driver) {
  static ze_device_handle_t devices[MOST_TILES];
  uint32_t count = MOST_TILES;
  int first = node.count;
  if (!CALL(zeDeviceGet, &node.error, driver, &count, devices))
    return false;
  for (uint32_t i = 0; i < count; i++)
    if (!add_tiles((ru_ze_tile){.driver = driver, .listed = devices[i]}))
      return false;
  ze_context_handle_t context = NULL;
  const ze_context_desc_t plain = {.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC};
  if (node.count > first && !CALL(zeContextCreate, &node.error, driver, &plain, &context))
    return false;
  while (first < node.count)
    node.tiles[first++].context = context;
  return true;
}

/* The loader gives one error whether it has found no driver, or the driver no device. */
static void explain_absence(void) {
  void *driver = dlopen("libze_intel_gpu.so.1", RTLD_LAZY);
  if (driver || getenv("ZE_ENABLE_ALT_DRIVERS")) {
    node.error.fault = RU_FAULT_NO_DEVICE;
  } else {
    node.error.cause = "Intel's GPU driver, libze_intel_gpu.so.1, cannot be loaded";
    node.error.remedy = "Run on a node with Intel GPUs, and load the module of Intel's compute "
                        "runtime or install it. A container needs it inside.";
  }
  if (driver)
    dlclose(driver);
}

static void refuse_mask(void) {
  node.error = (ru_device_error){
      .fault = RU_FAULT_RUNTIME_DEAD,
      .cause = "the mask has an entry that is no number, on which Intel's driver would crash",
      .remedy = "List numbers with one comma between them, such as 0,1, or unset " RU_INTEL_MASK
                ". A job script with Windows line endings leaves a carriage return in it."};
  RU_FORMAT_PRINTABLE(node.error.text, RU_INTEL_MASK "=\"%.80s\"", getenv(RU_INTEL_MASK));
}

/* It does not ask for GPUs only, since the first call of zeInit decides for the whole process. */
static void find_tiles(void) {
  if (ru_intel_mask_crashes_driver(ru_environ())) {
    refuse_mask();
    return;
  }
  ze_driver_handle_t drivers[MOST_DRIVERS];
  uint32_t count = MOST_DRIVERS;
  ze_result_t code = RU_GPU_CALL(zeInit, 0);
  bool listed = ru_ze_succeeded("zeInit", code, &node.error) &&
                CALL(zeDriverGet, &node.error, &count, drivers);
  for (uint32_t i = 0; listed && i < count; i++)
    listed = add_driver(drivers[i]);
  if (!listed)
    node.count = 0;
  if (listed && node.count == 0)
    RU_FORMAT(node.error.text, "zeDeviceGet lists no GPU");
  if (listed ? node.count == 0 : code == ZE_RESULT_ERROR_UNINITIALIZED)
    explain_absence();
}

const ru_ze_tile *ru_ze_tile_at(int ordinal) {
  pthread_once(&node.once, find_tiles);
  return ordinal >= 0 && ordinal < node.count ? &node.tiles[ordinal] : NULL;
}

bool ru_device_start(int *count, ru_device_error *error) {
  bool has_one = ru_ze_tile_at(0) != NULL;
  *count = node.count;
  if (!has_one)
    *error = node.error;
  return has_one;
}

/* ---- Describing them ---- */

static bool describe_memory(ze_device_handle_t handle, ru_device *device, ru_device_error *error) {
  ze_device_memory_properties_t memories[8];
  uint32_t count = RU_COUNT(memories);
  for (uint32_t i = 0; i < count; i++)
    memories[i] =
        (ze_device_memory_properties_t){.stype = ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES};
  if (!CALL(zeDeviceGetMemoryProperties, error, handle, &count, memories))
    return false;
  for (uint32_t i = 0; i < count; i++)
    device->memory_bytes += memories[i].totalSize;
  return true;
}

bool ru_device_describe(int ordinal, ru_device *device, ru_device_error *error) {
  const ru_ze_tile *tile = ru_ze_tile_at(ordinal);
  ze_device_properties_t own = {.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
  ze_device_properties_t card = own;
  if (!CALL(zeDeviceGetProperties, error, tile->device, &own) ||
      !CALL(zeDeviceGetProperties, error, tile->listed, &card) ||
      !describe_memory(tile->device, device, error))
    return false;
  ze_pci_ext_properties_t pci = {.stype = ZE_STRUCTURE_TYPE_PCI_EXT_PROPERTIES};
  ru_device_error ignored; /* an old driver lacks this call, and the UUID still tells tiles apart */
  if (CALL(zeDevicePciGetPropertiesExt, &ignored, tile->listed, &pci))
    RU_FORMAT(device->pci, "%04x:%02x:%02x.%x", pci.address.domain, pci.address.bus,
              pci.address.device, pci.address.function);
  RU_FORMAT(device->name, "%s", own.name);
  RU_FORMAT(device->architecture, "0x%04x", own.deviceId);
  RU_FORMAT(device->uuid, "%s", ru_uuid_to_text(own.uuid.id).text);
  RU_FORMAT(device->path, "%d", tile->listed_number);
  if (tile->tile_number >= 0) {
    RU_APPEND(device->path, ".%d", tile->tile_number);
    RU_FORMAT(device->card_uuid, "%s", ru_uuid_to_text(card.uuid.id).text);
  }
  device->integrated = own.flags & ZE_DEVICE_PROPERTY_FLAG_INTEGRATED;
  return true;
}

/* The low 16 bits of Intel's version are the build, by which its releases are known. */
void ru_device_versions(char *text, size_t capacity) {
  const ru_ze_tile *tile = ru_ze_tile_at(0);
  ze_api_version_t api = ZE_API_VERSION_CURRENT;
  ze_driver_properties_t driver = {.stype = ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES};
  ru_device_error ignored;
  bool has_driver = tile && CALL(zeDriverGetApiVersion, &ignored, tile->driver, &api) &&
                    CALL(zeDriverGetProperties, &ignored, tile->driver, &driver);
  ru_format(text, capacity, "Level Zero %d.%d", (int)ZE_MAJOR_VERSION(api),
            (int)ZE_MINOR_VERSION(api));
  if (has_driver)
    ru_append(text, capacity, ", driver %u", driver.driverVersion & 0xffff);
}

/* ---- The rank's device ---- */

int ru_device_current(void) {
  return bound;
}

bool ru_device_has_context(int ordinal) {
  (void)ordinal;
  return false;
}

bool ru_device_may_have_started(void) {
  return false;
}

bool ru_device_bind(int ordinal, ru_device_error *error) {
  const ru_ze_tile *tile = ru_ze_tile_at(ordinal);
  if (!tile)
    return ru_ze_succeeded("zeDeviceGet", ZE_RESULT_ERROR_INVALID_ARGUMENT, error);
  if (!CALL(zeDeviceGetStatus, error, tile->device))
    return false;
  bound = ordinal;
  return true;
}

/* Only the management interface knows, and it must be switched on before the driver starts. */
bool ru_device_free_memory(size_t *free_bytes, size_t *total_bytes, ru_device_error *error) {
  *free_bytes = *total_bytes = 0;
  return ru_ze_succeeded("zesMemoryGetState", ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, error);
}

/* ---- Memory ---- */

bool ru_device_allocate(ru_allocation kind, size_t bytes, void **memory, ru_device_error *error) {
  const ru_ze_tile *tile = ru_ze_tile_at(MAX(bound, 0));
  const ze_device_mem_alloc_desc_t on_device = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
  const ze_host_mem_alloc_desc_t on_host = {.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
  if (!tile || kind == RU_ALLOCATE_POOL)
    return ru_ze_succeeded("zeMemAlloc", ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, error);
  if (kind == RU_ALLOCATE_PINNED)
    return CALL(zeMemAllocHost, error, tile->context, &on_host, bytes, ALIGNMENT, memory);
  if (kind == RU_ALLOCATE_MANAGED)
    return CALL(zeMemAllocShared, error, tile->context, &on_device, &on_host, bytes, ALIGNMENT,
                tile->device, memory);
  return CALL(zeMemAllocDevice, error, tile->context, &on_device, bytes, ALIGNMENT, tile->device,
              memory);
}

void ru_device_release(ru_allocation kind, void *memory) {
  (void)kind;
  ru_device_error ignored;
  (void)CALL(zeMemFree, &ignored, ru_ze_tile_at(MAX(bound, 0))->context, memory);
}

static bool append_copy(ze_command_list_handle_t list, ru_device_rows rows,
                        ru_device_error *error) {
  if (rows.count == 1)
    return CALL(zeCommandListAppendMemoryCopy, error, list, rows.to, rows.from, rows.bytes, NULL, 0,
                NULL);
  const ze_copy_region_t region = {.width = (uint32_t)rows.bytes, .height = (uint32_t)rows.count};
  return CALL(zeCommandListAppendMemoryCopyRegion, error, list, rows.to, &region,
              (uint32_t)rows.to_pitch, 0, rows.from, &region, (uint32_t)rows.from_pitch, 0, NULL, 0,
              NULL);
}

/* On the compute engine, which is group 0, a copy would queue behind the program's kernels. */
static uint32_t find_copy_engine(ze_device_handle_t device) {
  ze_command_queue_group_properties_t groups[8];
  uint32_t count = RU_COUNT(groups);
  for (uint32_t i = 0; i < count; i++)
    groups[i] = (ze_command_queue_group_properties_t){
        .stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES};
  ru_device_error ignored;
  if (!CALL(zeDeviceGetCommandQueueGroupProperties, &ignored, device, &count, groups))
    return 0;
  for (uint32_t i = 0; i < count; i++)
    if ((groups[i].flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY) &&
        !(groups[i].flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE))
      return i;
  return 0;
}

static bool create_list(const ru_ze_tile *tile, ze_command_list_handle_t *list,
                        ru_device_error *error) {
  const ze_command_queue_desc_t waits = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                         .ordinal = find_copy_engine(tile->device),
                                         .mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS};
  return CALL(zeCommandListCreateImmediate, error, tile->context, tile->device, &waits, list);
}

/* A command list is for one thread at a time. */
bool ru_ze_copy(int ordinal, ru_device_rows rows, ru_device_error *error) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static ze_command_list_handle_t lists[MOST_TILES];
  const ru_ze_tile *tile = ru_ze_tile_at(ordinal);
  if (!tile)
    return ru_ze_succeeded("zeDeviceGet", ZE_RESULT_ERROR_INVALID_ARGUMENT, error);
  pthread_mutex_lock(&lock);
  bool copied = (lists[ordinal] || create_list(tile, &lists[ordinal], error)) &&
                append_copy(lists[ordinal], rows, error);
  pthread_mutex_unlock(&lock);
  return copied;
}

/* It cannot wait for the program's queues, which it does not know. */
bool ru_device_copy(void *target, const void *source, size_t bytes, ru_device_error *error) {
  ru_device_rows row = {target, source, .bytes = bytes, .count = 1};
  return bytes == 0 || ru_ze_copy(MAX(bound, 0), row, error);
}
