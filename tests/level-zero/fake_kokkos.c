/* Stands for Kokkos's SYCL back end, in place of runup's bridge to it, and starts a job. SYCL lists
 * what the selector says at its first use, and here it knows only "every tile" and "as the driver
 * lists them". KOKKOS_RUNS_ON=number starts it before runup. */
#include "expect.h"
#include "gpu_memory.h"
#include "whole_lines.h"

#include "base/text.h"
#include "runtime/built_in_kokkos.h"

#include <level_zero/ze_api.h>

static ru_text uuids[64];
static int count, running = -1;

static void add(ze_device_handle_t device) {
  ze_device_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
  zeDeviceGetProperties(device, &properties);
  uuids[count++] = ru_uuid_to_text(properties.uuid.id);
}

/* KOKKOS_REVERSES makes its numbers differ from the driver's. */
static void list_devices(void) {
  ze_driver_handle_t driver = NULL;
  ze_device_handle_t devices[RU_COUNT(uuids)];
  uint32_t drivers = 1;
  uint32_t listed = RU_COUNT(devices);
  if (count > 0 || zeInit(0) || zeDriverGet(&drivers, &driver) ||
      zeDeviceGet(driver, &listed, devices))
    return;
  const char *selector = getenv("ONEAPI_DEVICE_SELECTOR");
  for (uint32_t i = 0; i < listed && !(selector && contains(selector, "cpu")); i++) {
    ze_device_handle_t tiles[2] = {devices[getenv("KOKKOS_REVERSES") ? listed - 1 - i : i]};
    uint32_t tile_count = 2;
    if (selector && contains(selector, "*.*"))
      zeDeviceGetSubDevices(tiles[0], &tile_count, tiles);
    for (int tile = 0; tile < 2 && tiles[tile]; tile++)
      add(tiles[tile]);
  }
}

static int number_of(const char *uuid) {
  list_devices();
  int number = count - 1;
  while (number >= 0 && !same(uuids[number].text, uuid))
    number--;
  return number;
}

static bool runs_on(const char *uuid) {
  return number_of(uuid) == running;
}

static bool is_running(void) {
  return running >= 0;
}

static bool has_ended(void) {
  return false;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the bridge's signature
static bool start(int *argc, char **argv, int device_id, char *error, size_t capacity) {
  (void)argc, (void)argv, (void)error, (void)capacity;
  const char *visible = getenv("KOKKOS_VISIBLE_DEVICES"); /* of one device, in these tests */
  running = visible && device_id == 0 ? (int)strtol(visible, NULL, 10) : device_id;
  running = running < 0 ? 0 : running;
  return true;
}

static void end(void) {}

const runup_kokkos_bridge *ru_built_in_kokkos(void) {
  static const runup_kokkos_bridge bridge = {sizeof bridge,           40600,
                                             .uses_gpu = true,        .has_own_numbers = true,
                                             .backend = "level-zero", .architectures = "",
                                             .running = is_running,   .ended = has_ended,
                                             .start = start,          .end = end,
                                             .number_of = number_of,  .runs_on = runs_on};
  return &bridge;
}

int main(int argc, char **argv) {
  const char *chosen = getenv("KOKKOS_RUNS_ON");
  const char *selector = getenv("ONEAPI_DEVICE_SELECTOR");
  ru_text before = ru_printable(selector ? selector : "unset");
  running = chosen ? (int)strtol(chosen, NULL, 10) : -1;
  runup_options options = RUNUP_OPTIONS_INIT;
  options.device_mpi = RUNUP_DEVICE_MPI_OFF;
  print_whole_lines();
  if (EXPECT(runup_init(&argc, &argv, &options) == RUNUP_OK)) {
    const runup_rank *self = runup_query()->self;
    printf("rank %d: tile %d, Kokkos %d of %d, offload_index %d\n", self->rank,
           sim_physical_device(self->device->index), running, count, self->device->offload_index);
  }
  selector = getenv("ONEAPI_DEVICE_SELECTOR");
  EXPECT(same(before.text, selector ? selector : "unset"));
  runup_finalize();
  return test_status();
}
