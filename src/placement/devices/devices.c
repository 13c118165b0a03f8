#include "placement/devices/devices.h"

#include "runtime/kokkos.h"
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
    device->offload_index = ordinal;
  }
  if (vendor->tiles)
    vendor->tiles->number(devices, count, env);
}

static bool is_prohibited(const ru_device *device) {
  return device->mode == RU_MODE_PROHIBITED;
}

static bool is_desktop_apu(const ru_device *device) {
  return device->is_desktop_apu;
}

static bool is_deselected(const ru_device *device) {
  return device->is_deselected;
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
  drop_unless_all(usable, devices, count, is_deselected);
  drop_unless_all(usable, devices, count, is_desktop_apu);
}

void ru_keep_one_tile_of_each_card(ru_devices *devices, int ranks) {
  ru_ordinals firsts = {0};
  const char *card = "";
  for (int i = 0; i < devices->usable.count && devices->usable.at[i] < devices->count; i++) {
    const ru_device *device = &devices->at[devices->usable.at[i]];
    if (!device->offload_has_card)
      return;
    if (strcmp(device->card_uuid, card) != 0)
      firsts.at[firsts.count++] = devices->usable.at[i];
    card = device->card_uuid;
  }
  if (ranks > 0 && ranks <= firsts.count)
    devices->usable = firsts;
}

static bool kokkos_runs_on(const ru_device *device) {
  return ru_kokkos_runs_on(device->uuid) ||
         (device->card_uuid[0] && ru_kokkos_runs_on(device->card_uuid));
}

int ru_device_of_kokkos(const ru_devices *devices, int bound) {
  if (!ru_kokkos.has_own_numbers)
    return ru_kokkos_device();
  if (bound >= 0 && kokkos_runs_on(&devices->at[bound]))
    return bound;
  for (int ordinal = 0; ordinal < devices->count; ordinal++)
    if (kokkos_runs_on(&devices->at[ordinal]))
      return ordinal;
  return -1;
}

/* Two models of one GPU, with 40 and 80 GiB, are still in one class. */
bool ru_is_much_smaller(size_t bytes, size_t other_bytes) {
  return bytes < other_bytes / 5 * 2;
}

/* A card with this much memory may be the one that the program was built for, and an older one may
 * then be unable to run it. */
static bool may_be_preferred_to(const ru_device *device, const ru_device *larger) {
  return device->memory_bytes > (size_t)7 << 30U && device->major > larger->major;
}

/* An integrated GPU reports the host's memory, which says nothing about its class. */
static bool is_outclassed_by(const ru_device *device, const ru_device *other) {
  return !device->integrated && !other->integrated && !other->cannot_run_kernels &&
         ru_is_much_smaller(device->memory_bytes, other->memory_bytes) &&
         (device->cannot_run_kernels || !may_be_preferred_to(device, other));
}

static int mark_small(ru_devices *devices) {
  const ru_ordinals *usable = &devices->usable;
  for (int i = 0; i < usable->count; i++)
    if (usable->at[i] >= devices->count)
      return 0; /* the list must stay as it is, so that its mistake is reported */
  int small = 0;
  for (int i = 0; i < usable->count; i++) {
    ru_device *device = &devices->at[usable->at[i]];
    device->is_small = false;
    for (int j = 0; j < usable->count && !device->is_small; j++)
      device->is_small = is_outclassed_by(device, &devices->at[usable->at[j]]);
    small += device->is_small;
  }
  return small;
}

static int busiest(int ranks, int devices) {
  return ((ranks - 1) / devices) + 1;
}

void ru_set_small_devices_aside(ru_devices *devices, int ranks) {
  ru_ordinals *usable = &devices->usable;
  int small = mark_small(devices);
  if (small == 0 || (ranks > 0 && ranks % usable->count == 0))
    return;
  const ru_ordinals before = *usable;
  int next_large = 0;
  int next_small = before.count - small;
  for (int i = 0; i < before.count; i++)
    usable->at[devices->at[before.at[i]].is_small ? next_small++ : next_large++] = before.at[i];
  if (ranks > 0 && busiest(ranks, before.count - small) == busiest(ranks, before.count))
    devices->spare_count = small;
}
