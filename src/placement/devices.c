#include "placement/devices.h"

#include "vendor/masks.h"

#include <string.h>

static bool look_alike(const ru_device *a, const ru_device *b) {
  return strcmp(a->pci, b->pci) == 0 && strcmp(a->uuid, b->uuid) == 0;
}

/* The slices of one GPU share a PCI id, and usually differ in their UUID. Where they share both, a
 * slice is known by its number with no masks, or failing that by its order among its twins. */
void ru_identify_devices(const ru_vendor *vendor, ru_env env, ru_device *devices, int count) {
  ru_masks masks = ru_masks_read(vendor, env);
  for (int ordinal = 0; ordinal < count; ordinal++) {
    ru_device *device = &devices[ordinal];
    if (vendor->classify)
      vendor->classify(device, env);
    int earlier_twins = 0;
    for (int earlier = 0; earlier < ordinal; earlier++)
      earlier_twins += look_alike(&devices[earlier], device);
    int unmasked = device->has_twins ? ru_unmasked_ordinal(&masks, ordinal) : -1;
    char number[16];
    RU_FORMAT(number, "%d", unmasked >= 0 ? unmasked : earlier_twins);
    device->identity = ru_hash(ru_hash(ru_hash(RU_HASH_START, device->pci), device->uuid), number);
  }
}

static bool is_prohibited(const ru_device *device) {
  return device->mode == RU_MODE_PROHIBITED;
}

static bool is_desktop_apu(const ru_device *device) {
  return device->is_desktop_apu;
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
  drop_unless_all(usable, devices, count, is_desktop_apu);
}
