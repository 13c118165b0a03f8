#include "staging/copies.h"

#include "base/text.h"

#include <limits.h>

static bool fail(ru_copies *copies, const ru_device_error *cause) {
  return ru_staging_fail(&copies->error, MPI_ERR_OTHER, "the GPU runtime could not copy it",
                         cause->text);
}

bool ru_copies_use_device(ru_copies *copies, int device) {
  if (device == copies->device)
    return true;
  ru_copies_finish(copies);
  ru_device_error cause;
  if (!ru_device_enter(device, &copies->visit, &cause))
    return fail(copies, &cause);
  copies->device = device;
  return true;
}

RU_NOT_INLINED static ru_pinned pin_more(ru_copies *copies, int device, size_t bytes,
                                         bool receives) {
  if (!ru_copies_use_device(copies, device))
    return (ru_pinned){0};
  ru_device_error cause;
  ru_pinned pinned = ru_pinned_take_new(bytes, receives, &cause);
  if (!pinned.bytes) {
    char detail[sizeof copies->error.detail];
    RU_FORMAT(detail, "%s more were needed; %s", ru_size_to_text(bytes).text, cause.text);
    ru_staging_fail(&copies->error, MPI_ERR_NO_MEM, "pinned host memory has run out", detail);
  }
  return pinned;
}

ru_pinned ru_copies_take_pinned(ru_copies *copies, int device, int64_t bytes, bool receives) {
  ru_pinned pinned = ru_pinned_take((size_t)bytes, receives);
  return pinned.bytes ? pinned : pin_more(copies, device, (size_t)bytes, receives);
}

static bool can_be_pitch(int64_t stride, int64_t bytes) {
  return stride >= bytes && stride <= INT_MAX;
}

static void *address_of(uintptr_t buffer, ru_strip strip) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): an offset from MPI_BOTTOM is an address
  return (void *)(buffer + (uintptr_t)strip.offset);
}

/* Leaves the first half, and returns the second. */
static ru_strip halve(ru_strip *strip) {
  ru_strip rest = *strip;
  if (strip->rows > 1) {
    strip->rows /= 2;
    rest.rows -= strip->rows;
    rest.offset += strip->rows * strip->stride;
    rest.packed += strip->rows * strip->packed_stride;
  } else {
    strip->bytes /= 2;
    rest.bytes -= strip->bytes;
    rest.offset += strip->bytes;
    rest.packed += strip->bytes;
  }
  return rest;
}

static bool queue(uintptr_t buffer, char *pinned, ru_strip strip, bool to_buffer,
                  ru_device_error *cause) {
  ru_rows given = {address_of(buffer, strip), (size_t)strip.stride};
  ru_rows packed = {pinned + strip.packed, (size_t)strip.packed_stride};
  bool fits_one_copy = strip.rows == 1 || (can_be_pitch(strip.stride, strip.bytes) &&
                                           can_be_pitch(strip.packed_stride, strip.bytes));
  if (fits_one_copy && ru_device_queue_copy(to_buffer ? given : packed, to_buffer ? packed : given,
                                            (size_t)strip.bytes, (size_t)strip.rows, cause))
    return true;
  /* The runtime refuses a copy that runs from one allocation into the next, as a datatype may. So
   * the strip is halved until its parts are taken. A part that lies past all allocations must not
   * be tried, since the runtime would take it for host memory and crash. */
  ru_strip rest = halve(&strip);
  if (strip.bytes == 0 || (fits_one_copy && ru_device_locate(address_of(buffer, rest)).device < 0))
    return false;
  return queue(buffer, pinned, strip, to_buffer, cause) &&
         queue(buffer, pinned, rest, to_buffer, cause);
}

RU_NOT_INLINED bool ru_copies_add(ru_copies *copies, uintptr_t buffer, char *pinned, ru_strip strip,
                                  bool to_buffer) {
  ru_device_error cause;
  copies->has_queued = true;
  return queue(buffer, pinned, strip, to_buffer, &cause) || fail(copies, &cause);
}

bool ru_copies_add_bytes(ru_copies *copies, uintptr_t buffer, char *pinned, int64_t bytes,
                         bool to_buffer) {
  if (bytes == 0)
    return true;
  ru_device_error cause;
  ru_rows given = {(void *)buffer, 0}; // NOLINT(performance-no-int-to-ptr)
  ru_rows packed = {pinned, 0};
  copies->has_queued = true;
  return ru_device_queue_copy(to_buffer ? given : packed, to_buffer ? packed : given, (size_t)bytes,
                              1, &cause) ||
         ru_copies_add(copies, buffer, pinned, (ru_strip){.bytes = bytes, .rows = 1}, to_buffer);
}

bool ru_copies_finish(ru_copies *copies) {
  ru_device_error cause;
  if (copies->has_queued && !ru_device_wait_for_copies(&cause))
    fail(copies, &cause);
  if (copies->device >= 0)
    ru_device_leave(&copies->visit);
  copies->has_queued = false;
  copies->device = -1;
  return copies->error.code == MPI_SUCCESS;
}
