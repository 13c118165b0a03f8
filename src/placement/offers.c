#include "placement/offers.h"

#include <string.h>

static bool starts_with(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}

/* By architecture: the `integrated` flag is never set before HIP 6.2, and then on MI300A too. */
bool ru_is_desktop_apu(const ru_device *device) {
  static const char *const apus[] = {"gfx902",  "gfx909",  "gfx90c",  "gfx1033",
                                     "gfx1035", "gfx1036", "gfx1103", "gfx1150",
                                     "gfx1151", "gfx1152", "gfx1153"};
  ru_span name = {device->architecture, strcspn(device->architecture, ":")};
  for (int i = 0; i < RU_COUNT(apus); i++)
    if (ru_span_is(name, apus[i]))
      return true;
  /* Later ones: the data-centre GPUs are all gfx9. */
  return device->integrated && starts_with(device->architecture, "gfx1");
}

static bool is_prohibited(const ru_device *device) {
  return device->mode == RU_MODE_PROHIBITED;
}

static void drop_unless_all(ru_ordinals *list, const ru_device *devices, int count,
                            bool (*unwanted)(const ru_device *)) {
  int kept = 0;
  for (int i = 0; i < list->count; i++)
    if (list->at[i] >= count || !unwanted(&devices[list->at[i]]))
      list->at[kept++] = list->at[i];
  if (kept > 0)
    list->count = kept;
}

void ru_list_usable(const ru_device *devices, int count, const ru_ordinals *allowed,
                    ru_ordinals *usable) {
  usable->count = allowed->count > 0 && count > 0 ? allowed->count : count;
  for (int i = 0; i < usable->count; i++)
    usable->at[i] = allowed->count > 0 ? allowed->at[i] : i;
  drop_unless_all(usable, devices, count, is_prohibited);
  drop_unless_all(usable, devices, count, ru_is_desktop_apu);
}

static const char *hip_mask_name(ru_env env) {
  return ru_env_get(env, "HIP_VISIBLE_DEVICES") ? "HIP_VISIBLE_DEVICES" : "CUDA_VISIBLE_DEVICES";
}

/* The number that a mask gives to the device at `ordinal` beneath it; -1 if it uses no number. */
static int beneath_mask(const char *mask, int ordinal) {
  if (!mask)
    return ordinal;
  ru_span item;
  for (int at = 0; ru_next_item(&mask, &item); at++) {
    int number = -1;
    if (at == ordinal)
      return ru_parse_count(item, &number) ? number : -1;
  }
  return -1;
}

static bool has_uuid(const ru_device *device) {
  const char *digits = strchr(device->uuid, '-');
  return digits && digits[strspn(digits, "-0")] != '\0';
}

static bool look_alike(const ru_device *a, const ru_device *b) {
  return strcmp(a->pci, b->pci) == 0 && strcmp(a->uuid, b->uuid) == 0;
}

/* MIG slices share a PCI id and differ in UUID. MI300 partitions may share both: then they differ
 * in their place beneath the masks, or at least in their order. */
uint64_t ru_device_identity(const ru_device *devices, int ordinal, ru_env env) {
  const ru_device *device = &devices[ordinal];
  int place = -1;
  if (!has_uuid(device) &&
      (starts_with(device->architecture, "gfx94") || starts_with(device->architecture, "gfx95")))
    place = beneath_mask(ru_env_get(env, "ROCR_VISIBLE_DEVICES"),
                         beneath_mask(ru_env_get(env, hip_mask_name(env)), ordinal));
  if (place < 0) {
    place = 0;
    for (int earlier = 0; earlier < ordinal; earlier++)
      place += look_alike(&devices[earlier], device);
  }
  char text[16];
  RU_FORMAT(text, "%d", place);
  return ru_hash(ru_hash(ru_hash(RU_HASH_START, device->pci), device->uuid), text);
}

const char *ru_device_xnack(const ru_device *device, ru_env env) {
  if (!starts_with(device->architecture, "gfx"))
    return "";
  const char *feature = strstr(device->architecture, ":xnack");
  if (feature)
    return starts_with(feature, ":xnack+") ? "on" : "off";
  int asked = ru_env_count(env, "HSA_XNACK");
  if (asked < 0)
    return "unknown";
  return asked > 0 ? "on" : "off";
}

static int entry_count(const char *mask) {
  ru_span item;
  int count = 0;
  while (ru_next_item(&mask, &item))
    count++;
  return count;
}

static void explain_closed_mask(ru_env env, const char *name, char *text, size_t capacity) {
  const char *mask = ru_env_get(env, name);
  ru_span first = {0};
  int number = 0;
  if (!ru_next_item(&mask, &first) || ru_parse_count(first, &number) ||
      (first.length > 4 && first.start[3] == '-')) /* GPU-..., MIG-... */
    return;
  ru_append(text, capacity, " %s %s, which hides every device.", name,
            first.length ? "starts with no index or UUID" : "is empty");
}

void ru_explain_masks(ru_env env, ru_vendor vendor, char *text, size_t capacity) {
  const char *upper_name = vendor == RU_VENDOR_AMD ? hip_mask_name(env) : "CUDA_VISIBLE_DEVICES";
  const char *upper = ru_env_get(env, upper_name);
  const char *lower = vendor == RU_VENDOR_AMD ? ru_env_get(env, "ROCR_VISIBLE_DEVICES") : NULL;
  explain_closed_mask(env, upper_name, text, capacity);
  if (!lower)
    return;
  explain_closed_mask(env, "ROCR_VISIBLE_DEVICES", text, capacity);
  for (int at = 0; at < entry_count(upper); at++)
    if (beneath_mask(upper, at) >= entry_count(lower)) {
      ru_append(text, capacity,
                " The masks stack: %s counts from 0 among the %d that ROCR_VISIBLE_DEVICES leaves, "
                "so unset it.",
                upper_name, entry_count(lower));
      return;
    }
}
