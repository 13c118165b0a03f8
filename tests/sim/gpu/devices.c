/* The node's devices, and the visibility masks that select among them. */
#include "core.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { BOARD_TAG = 0x51, SLICE_TAG = 0x52 };

/* A list shorter than the node repeats its last entry. */
static void per_device(const char *name, int index, const char *fallback, char value[SIM_TEXT]) {
  const char *list = sim_setting(name);
  for (; index >= 0; index--)
    if (sim_list_entry(list, index, value))
      return;
  snprintf(value, SIM_TEXT, "%s", fallback);
}

static int per_device_number(const char *name, int index, const char *fallback) {
  char value[SIM_TEXT];
  per_device(name, index, fallback, value);
  return (int)strtol(value, NULL, 10);
}

static bool is_listed(const char *name, int number) {
  char entry[SIM_TEXT];
  for (int i = 0; sim_list_entry(sim_setting(name), i, entry); i++)
    if (*entry && strtol(entry, NULL, 10) == number)
      return true;
  return false;
}

static unsigned host_hash(void) {
  unsigned hash = 0;
  if (sim_number("SIM_UUID_BY_HOST", 1))
    for (const char *c = sim_host_name(); *c; c++)
      hash = hash * 131 + (unsigned char)*c;
  return hash;
}

/* HIP's UUID is its text; CUDA's is the bytes that the hexadecimal digits spell. */
static void parse_uuid(const char *text, unsigned char uuid[SIM_UUID_BYTES]) {
  memset(uuid, 0, SIM_UUID_BYTES);
  if (strncmp(text, "GPU-", 4) == 0)
    text += 4;
  if (SIM_IS_HIP) {
    memcpy(uuid, text, strnlen(text, SIM_UUID_BYTES));
    return;
  }
  for (int digits = 0; *text && digits < 2 * SIM_UUID_BYTES; text++)
    if (isxdigit((unsigned char)*text)) {
      unsigned char *byte = &uuid[digits++ / 2];
      *byte = (unsigned char)(*byte * 16L + strtol((char[]){*text, 0}, NULL, 16));
    }
}

static void format_uuid(const char *prefix, const unsigned char *uuid, char text[SIM_TEXT]) {
  int used = snprintf(text, SIM_TEXT, "%s-%.*s", prefix, SIM_IS_HIP ? SIM_UUID_BYTES : 0, uuid);
  for (int i = 0; !SIM_IS_HIP && i < SIM_UUID_BYTES; i++) {
    bool dash = i >= 4 && i <= 10 && i % 2 == 0;
    used += snprintf(text + used, (size_t)(SIM_TEXT - used), "%s%02x", dash ? "-" : "", uuid[i]);
  }
}

static void describe_address(sim_device *device) {
  char fallback[SIM_TEXT];
  snprintf(fallback, sizeof fallback, SIM_IS_HIP ? "0000:%02x:00.0" : "0000:%02X:00.0",
           0xa0U + (unsigned)device->physical);
  per_device("SIM_PCI", device->physical, fallback, device->pci);
  char *rest = device->pci;
  device->pci_domain = (unsigned)strtoul(rest, &rest, 16);
  device->pci_bus = (unsigned)strtoul(rest + (*rest == ':'), &rest, 16);
  device->pci_device = (unsigned)strtoul(rest + (*rest == ':'), &rest, 16);
}

static void describe_architecture(sim_device *device) {
  per_device("SIM_ARCH", device->physical, SIM_IS_HIP ? "gfx90a:sramecc+:xnack-" : "8.0",
             device->architecture);
  if (strncmp(device->architecture, "gfx", 3) == 0) {
    long number = strtol(device->architecture + 3, NULL, 16);
    device->major = (int)((number >> 12) * 10 + (number >> 8 & 15));
    device->minor = (int)(number >> 4 & 15);
    return;
  }
  char *rest = NULL;
  device->major = (int)strtol(device->architecture, &rest, 10);
  device->minor = (int)strtol(rest + (*rest == '.'), NULL, 10);
}

static sim_device describe(int index) {
  sim_device device = {.physical = index, .held = is_listed("SIM_HELD", index)};
  per_device("SIM_NAME", index, "Simulated GPU", device.name);
  describe_architecture(&device);
  describe_address(&device);
  char fallback[SIM_TEXT];
  char uuid[SIM_TEXT];
  snprintf(fallback, sizeof fallback,
           SIM_IS_HIP ? "%02x0000%02x%08x" : "%02x0000%02x-0000-4000-8000-0000%08x",
           (unsigned)BOARD_TAG, (unsigned)index, host_hash());
  per_device("SIM_UUID", index, fallback, uuid);
  parse_uuid(uuid, device.uuid);
  memcpy(device.board_uuid, device.uuid, SIM_UUID_BYTES);
  device.memory = (size_t)per_device_number("SIM_MEMORY_MIB", index, "16384") << 20;
  device.used_by_others = (size_t)per_device_number("SIM_USED_MIB", index, "0") << 20;
  device.integrated = per_device_number("SIM_INTEGRATED", index, "0");
  device.compute_mode = SIM_IS_HIP ? 0 : per_device_number("SIM_COMPUTE_MODE", index, "0");
  return device;
}

/* The device that a mask entry names by index or by a unique start of its UUID, or -1. */
static int resolve(const char *entry, const char *prefix, const sim_device *devices, int count) {
  char *end = NULL;
  long index = strtol(entry, &end, 10);
  if (end != entry && !*end)
    return index >= 0 && index < count ? (int)index : -1;
  int found = -1;
  for (int i = 0; i < count && strlen(entry) > 4; i++) {
    char uuid[SIM_TEXT];
    format_uuid(prefix, devices[i].uuid, uuid);
    if (strncasecmp(uuid, entry, strlen(entry)) != 0)
      continue;
    if (found >= 0)
      return -1;
    found = i;
  }
  return found;
}

typedef enum { REPEAT_ENDS_LIST, REPEAT_IS_SKIPPED } repeat_rule;

static int apply_mask(const char *mask, repeat_rule rule, sim_device *devices, int count) {
  if (!mask)
    return count;
  static sim_device kept[SIM_MAX_DEVICES]; /* not on the stack, whose use the tests measure */
  bool taken[SIM_MAX_DEVICES] = {false};
  int kept_count = 0;
  char entry[SIM_TEXT];
  for (int i = 0; sim_list_entry(mask, i, entry); i++) {
    int index = resolve(entry, "GPU", devices, count);
    if (index < 0 || (taken[index] && rule == REPEAT_ENDS_LIST))
      break;
    if (!taken[index])
      kept[kept_count++] = devices[index];
    taken[index] = true;
  }
  memcpy(devices, kept, (size_t)kept_count * sizeof *kept);
  return kept_count;
}

/* A process gets one slice, however many its mask lists. */
static int pick_slice(const char *mask, int per_board, sim_device *devices, int boards) {
  static sim_device slices[SIM_MAX_DEVICES];
  int count = 0;
  for (; count < boards * per_board && count < SIM_MAX_DEVICES; count++) {
    slices[count] = devices[count / per_board];
    slices[count].uuid[0] = SLICE_TAG;
    slices[count].uuid[2] = (unsigned char)(count % per_board);
    slices[count].memory /= (size_t)per_board;
  }
  char entry[SIM_TEXT];
  sim_list_entry(mask ? mask : "0", 0, entry);
  int index = strncmp(entry, "MIG-", 4) == 0 ? resolve(entry, "MIG", slices, count)
                                             : resolve(entry, "GPU", devices, boards) * per_board;
  if (index < 0 || index >= count)
    return 0;
  devices[0] = slices[index];
  return 1;
}

int sim_tiles_per_card(void) {
  return (int)sim_number("SIM_TILES", 1);
}

bool sim_lists_cards(void) {
  const char *hierarchy = getenv("ZE_FLAT_DEVICE_HIERARCHY");
  return hierarchy && strcmp(hierarchy, "COMPOSITE") == 0;
}

static bool names_tile(const char *entry, int tile) {
  int per_card = sim_lists_cards() ? sim_tiles_per_card() : 1;
  char *rest = NULL;
  long number = strtol(entry, &rest, 0);
  return rest != entry && number == tile / per_card &&
         (*rest != '.' || (sim_lists_cards() && strtol(rest + 1, NULL, 10) == tile % per_card));
}

/* This mask only filters, and passes over the entries that name nothing. */
static int list_tiles(const char *mask, sim_device *tiles, int count) {
  int per_card = sim_tiles_per_card();
  int kept = 0;
  for (int tile = 0; tile < count; tile++) {
    char entry[SIM_TEXT];
    bool is_visible = !mask || !*mask;
    for (int i = 0; !is_visible && sim_list_entry(mask, i, entry); i++)
      is_visible = names_tile(entry, tile);
    if (!is_visible)
      continue;
    tiles[kept] = describe(tile / per_card);
    tiles[kept].physical = tile;
    tiles[kept++].uuid[SIM_UUID_BYTES - 1] = (unsigned char)(1 + (tile % per_card));
  }
  return kept;
}

int sim_list_devices(sim_device visible[SIM_MAX_DEVICES]) {
  int count = (int)sim_number("SIM_DEVICES", 4);
  if (count < 0 || count > SIM_MAX_DEVICES)
    sim_die("out of range", "SIM_DEVICES");
  if (SIM_IS_LEVEL_ZERO)
    return list_tiles(getenv("ZE_AFFINITY_MASK"), visible, count);
  for (int i = 0; i < count; i++)
    visible[i] = describe(i);
  const char *cuda_mask = getenv("CUDA_VISIBLE_DEVICES");
  if (SIM_IS_HIP) {
    const char *hip_mask = getenv("HIP_VISIBLE_DEVICES");
    count = apply_mask(getenv("ROCR_VISIBLE_DEVICES"), REPEAT_ENDS_LIST, visible, count);
    return apply_mask(hip_mask ? hip_mask : cuda_mask, REPEAT_IS_SKIPPED, visible, count);
  }
  int slices = (int)sim_number("SIM_MIG", 0);
  return slices > 0 ? pick_slice(cuda_mask, slices, visible, count)
                    : apply_mask(cuda_mask, REPEAT_ENDS_LIST, visible, count);
}
