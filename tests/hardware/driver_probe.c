/* Puts runup's assumptions about the CUDA driver to the test, through runup's own code. No MPI. */
#include "table.h"

#include "base/text.h"
#include "check/trials/decoy.h"
#include "device/device.h"

#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <string.h>

enum { BYTES = 6 << 20, DECOY_BYTE = 0xee };

static unsigned char sent[BYTES], received[BYTES];
static ru_device_error error;

static void expect_contexts(const char *check, int device_count, int own) {
  int count = 0;
  for (int ordinal = 0; ordinal < device_count; ordinal++)
    count += ru_device_has_context(ordinal);
  char seen[64];
  RU_FORMAT(seen, "%d, on %d devices", count, device_count);
  print_row(check, own < 0 ? count == 0 : count == 1 && ru_device_has_context(own), seen);
}

static bool start_and_bind(void) {
  int count = 0;
  ru_device device = {0};
  bool listed = ru_device_start(&count, &error);
  for (int ordinal = 0; listed && ordinal < count; ordinal++)
    listed = ru_device_describe(ordinal, &device, &error);
  char seen[256];
  ru_device_versions(seen, sizeof seen);
  RU_APPEND(seen, "; %s", listed ? device.name : error.text);
  if (!print_row("GPU", listed, seen))
    return false;
  int current = ru_device_current();
  print_row("No device is current at first", current < 0, current < 0 ? "none" : "one is");
  expect_contexts("Contexts after listing the devices", count, -1);
  /* The last device, so that a stray context on device 0 shows. */
  if (!ru_device_bind(count - 1, &error))
    return print_row("Binding", false, error.text);
  expect_contexts("Contexts after binding", count, count - 1);
  return true;
}

static const char *side_name(ru_host_side side) {
  if (side == RU_SIDE_RESERVED)
    return "anonymous, private, no access";
  return side == RU_SIDE_CLOSED ? "closed, and not anonymous" : "accessible to the CPU";
}

static void expect_intact(const char *check, const void *block) {
  memset(received, 0, BYTES);
  bool copied = ru_device_copy(received, block, BYTES, &error);
  bool intact = copied && memcmp(sent, received, BYTES) == 0;
  const char *failure = copied ? "changed" : error.text;
  print_row(check, intact, intact ? "intact" : failure);
}

static void try_decoy(void *block) {
  ru_decoy decoy = {.start = block, .bytes = BYTES};
  ru_decoy_install(&decoy);
  if (!print_row("Opening the host pages", decoy.installed, decoy.installed ? "opened" : "refused"))
    return;
  struct cudaPointerAttributes attributes;
  bool on_device = cudaPointerGetAttributes(&attributes, block) == cudaSuccess &&
                   attributes.type == cudaMemoryTypeDevice;
  print_row("Pointer type under the decoy", on_device, on_device ? "device" : "not device");

  for (size_t i = 0; i < BYTES; i++)
    sent[i] = (unsigned char)(i % 251);
  ru_device_copy(block, sent, BYTES, &error);
  expect_intact("Copies under the decoy", block);
  bool touched = ru_decoy_was_touched(&decoy);
  print_row("The driver keeps off the host pages", !touched, touched ? "touched" : "untouched");

  memset(block, DECOY_BYTE, BYTES);
  expect_intact("Device data after a CPU write", block);
  /* Some sandboxes call every page resident. The check then goes by the bytes alone. */
  bool sees = decoy.sees_touches;
  print_row("The CPU write is noticed", !sees || ru_decoy_was_touched(&decoy),
            sees ? "by mincore" : "mincore cannot tell on this kernel");
  ru_decoy_remove(&decoy);
  expect_intact("Device data after lifting the decoy", block);
}

int main(void) {
  if (!start_and_bind())
    return EXIT_FAILURE;
  void *block = NULL;
  if (!ru_device_allocate(RU_ALLOCATE_PLAIN, BYTES, &block, &error))
    return !print_row("cudaMalloc", false, error.text);
  ru_host_side side = ru_host_side_of(block, BYTES);
  if (print_row("Host view of a cudaMalloc block", side == RU_SIDE_RESERVED, side_name(side)))
    try_decoy(block);
  ru_device_release(RU_ALLOCATE_PLAIN, block);

  bool again = ru_device_allocate(RU_ALLOCATE_PLAIN, BYTES, &block, &error) &&
               ru_device_copy(block, sent, BYTES, &error);
  if (print_row("A new block after the free", again, again ? "allocated" : error.text)) {
    expect_intact("Data in the new block", block);
    ru_device_release(RU_ALLOCATE_PLAIN, block);
  }
  return failed_rows == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
