#include "staging/memory/copies.h"

#include "staging/layer.h"
#include "staging/memory/host_pool.h"

#include <limits.h>
#include <stdlib.h>

static bool fail(ru_copies *copies, const char *detail) {
  return ru_staging_fail(&copies->error, MPI_ERR_OTHER, "the GPU runtime could not copy it",
                         detail);
}

/* ---- Staging's own streams. The legacy one would wait for the program's kernels. ---- */

typedef struct own_stream {
  uint64_t context;
  void *stream;
  struct own_stream *next;
} own_stream;

/* A context without an id gets the legacy stream, since a reset could destroy another unnoticed. */
static bool find_stream(uint64_t context, ru_device_scope *scope, ru_device_error *error) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static own_stream *streams;
  bool is_usable = true;
  pthread_mutex_lock(&lock);
  own_stream *found = streams;
  while (found && found->context != context)
    found = found->next;
  scope->stream = found ? found->stream : NULL;
  own_stream *made = found || context == 0 ? NULL : malloc(sizeof *made);
  if (made && (is_usable = ru_device_create_stream(&scope->stream, error))) {
    *made = (own_stream){context, scope->stream, streams};
    streams = made;
    ru_pool_pin_again(scope);
  } else {
    free(made);
  }
  pthread_mutex_unlock(&lock);
  return is_usable;
}

bool ru_copies_enter(ru_copies *copies, const ru_pointer_info *memory) {
  bool is_current = copies->memory.kind != RU_HOST_MEMORY &&
                    copies->memory.device == memory->device &&
                    copies->memory.context == memory->context;
  ru_device_error cause;
  if (!is_current && !ru_copies_finish(copies))
    return false;
  if (!is_current && !ru_device_enter(memory, &copies->scope, &cause))
    return fail(copies, cause.text);
  copies->memory = *memory;
  return is_current || find_stream(ru_device_context_id(memory), &copies->scope, &cause) ||
         fail(copies, cause.text);
}

bool ru_copies_finish(ru_copies *copies) {
  ru_device_error cause;
  if (copies->has_queued && !ru_device_wait_for_copies(&copies->scope, &cause))
    fail(copies, cause.text);
  if (copies->memory.kind != RU_HOST_MEMORY)
    ru_device_leave(&copies->scope);
  copies->has_queued = false;
  copies->memory.kind = RU_HOST_MEMORY;
  return copies->error.code == MPI_SUCCESS;
}

/* ---- A strip as copies ---- */

static bool can_be_pitch(int64_t stride, ru_strip strip) {
  return stride >= strip.bytes && stride <= INT_MAX / strip.rows;
}

/* The strip's first byte is in this memory. */
static bool fits_one_copy(const ru_pointer_info *memory, uintptr_t first, ru_strip strip) {
  if (strip.rows > 1 && (memory->kind == RU_HOST_MEMORY || !can_be_pitch(strip.stride, strip) ||
                         !can_be_pitch(strip.packed_stride, strip)))
    return false;
  uintptr_t last = first + (uintptr_t)(((strip.rows - 1) * strip.stride) + strip.bytes - 1);
  if (memory->kind == RU_HOST_MEMORY) // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return ru_device_locate((void *)last).kind == RU_HOST_MEMORY;
  return ru_allocation_holds(memory, last);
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

/* One copy must stay within one allocation, so a strip is halved until its parts do. */
bool ru_copy_strip(void *block_copy, ru_strip strip) {
  const ru_block_copy *copy = block_copy;
  uintptr_t first = copy->address + (uintptr_t)strip.offset;
  char *given = (char *)first; // NOLINT(performance-no-int-to-ptr): MPI_BOTTOM is no pointer
  ru_pointer_info memory = copy->location->memory;
  if (!ru_allocation_holds(&memory, first))
    memory = ru_device_locate(given);
  if (memory.kind == RU_HOST_MEMORY && !copy->location->host_part)
    return copy->may_run_past || fail(copy->copies, "the data runs past the end of its allocation");
  if (!fits_one_copy(&memory, first, strip)) {
    ru_strip rest = halve(&strip);
    return ru_copy_strip(block_copy, strip) && ru_copy_strip(block_copy, rest);
  }
  char *packed = copy->host + strip.packed;
  size_t stride = (size_t)strip.stride;
  size_t packed_stride = (size_t)strip.packed_stride;
  ru_device_rows rows =
      copy->to_buffer ? (ru_device_rows){given, packed, stride, packed_stride, .to_device = true}
                      : (ru_device_rows){packed, given, packed_stride, stride, .to_device = false};
  rows.bytes = (size_t)strip.bytes;
  rows.count = (size_t)strip.rows;
  if (memory.kind == RU_HOST_MEMORY) {
    memcpy(rows.to, rows.from, rows.bytes);
    return true;
  }
  if (!ru_copies_enter(copy->copies, &memory))
    return false;
  ru_device_error cause;
  copy->copies->has_queued = true;
  return ru_device_queue_copy(&copy->copies->scope, rows, &cause) || fail(copy->copies, cause.text);
}
