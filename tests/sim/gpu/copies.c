/* Copies and fills. Real ones that end in device memory may return before the bytes have landed. */
#include "streams.h"

#include <stdlib.h>
#include <string.h>

enum { INVALID_PITCH = 12, INVALID_DIRECTION = 21 };

/* 0 for pageable memory. */
static sim_kind kind_of(const void *pointer) {
  sim_allocation memory;
  return sim_lookup(pointer, &memory) ? memory.kind : 0;
}

static bool fits(const void *pointer, size_t size) {
  sim_allocation memory;
  if (!sim_lookup(pointer, &memory))
    return pointer || size == 0;
  return size <= memory.size - (size_t)((const char *)pointer - memory.base);
}

static bool rows_fit(sim_rows rows) {
  return fits(rows.to, ((rows.count - 1) * rows.to_pitch) + rows.size) &&
         fits(rows.from, ((rows.count - 1) * rows.from_pitch) + rows.size);
}

static bool has_direction(sim_rows rows, int direction) {
  if (direction != SIM_TO_DEVICE && direction != SIM_TO_HOST)
    return true;
  sim_kind device_side = kind_of(direction == SIM_TO_DEVICE ? rows.to : rows.from);
  sim_kind host_side = kind_of(direction == SIM_TO_DEVICE ? rows.from : rows.to);
  return (device_side & (SIM_ON_DEVICE | SIM_MANAGED)) && !(host_side & SIM_ON_DEVICE);
}

static void enqueue(sim_stream *stream, sim_rows rows, bool snapshot) {
  rows.to = sim_backing(rows.to);
  rows.from = sim_backing(rows.from);
  sim_enqueue_copy(stream, rows, snapshot);
}

static int copy_now(void *to, const void *from, size_t size) {
  double began = sim_begin_charge();
  if (size > 0)
    memmove(sim_backing(to), sim_backing(from), size);
  sim_charge_bytes(began, size);
  return SIM_OK;
}

int sim_driver_copy(void *to, const void *from, size_t size) {
  double began = sim_begin_charge();
  if (!fits(to, size) || !fits(from, size))
    return SIM_INVALID_VALUE;
  const void *pageable = !kind_of(to) ? to : !kind_of(from) ? from : NULL;
  sim_tally(SIM_DRIVER_COPIES, 1);
  sim_charge(began, SIM_COST_COPY, 1);
  sim_charge_pageable(pageable, pageable ? size : 0);
  return copy_now(to, from, size);
}

int sim_copy(void *to, const void *from, size_t size) {
  sim_stream *legacy = NULL;
  int error =
      fits(to, size) && fits(from, size) ? sim_find_stream(NULL, &legacy) : SIM_INVALID_VALUE;
  if (!error)
    error = sim_check_unsafe_call();
  if (error || size == 0)
    return error;
  bool from_host = !(kind_of(from) & ~SIM_PINNED);
  bool returns_early = (kind_of(to) & ~SIM_PINNED) && sim_delays_copies();
  if (!returns_early || (from_host && sim_has_kernels()))
    sim_wait_for_stream(legacy);
  if (!returns_early)
    return copy_now(to, from, size);
  enqueue(legacy, sim_one_row(to, from, size), from_host);
  return SIM_OK;
}

int sim_queue_copy(sim_rows rows, int direction, void *handle) {
  double began = sim_begin_charge();
  if (rows.size == 0 || rows.count == 0)
    return SIM_OK;
  if (rows.to_pitch < rows.size || rows.from_pitch < rows.size)
    return INVALID_PITCH;
  if (!has_direction(rows, direction))
    return INVALID_DIRECTION;
  sim_stream *stream = NULL;
  int error = rows_fit(rows) ? sim_find_stream(handle, &stream) : SIM_INVALID_VALUE;
  if (error || sim_is_captured(stream))
    return error;
  sim_tally(SIM_QUEUED_COPIES, 1);
  sim_tally(SIM_QUEUED_BYTES, rows.size * rows.count);
  bool is_to_pageable = !kind_of(rows.to);
  bool is_from_pageable = !kind_of(rows.from);
  sim_tally(SIM_PAGEABLE_COPIES, is_to_pageable || is_from_pageable);
  enqueue(stream, rows, is_from_pageable); /* the snapshot is the second pass over these bytes */
  sim_charge(began, SIM_COST_COPY, 1);
  sim_charge_pageable(rows.to, is_to_pageable ? rows.size * rows.count : 0);
  if (is_to_pageable || !sim_delays_copies())
    sim_wait_for_stream(stream);
  return SIM_OK;
}

/* A batch promises no order, so its entries land last to first. */
int sim_queue_batch(void *const *to, void *const *from, const size_t *sizes, size_t count,
                    void *handle) {
  double began = sim_begin_charge();
  sim_stream *stream = NULL;
  int error = count > 0 ? sim_find_stream(handle, &stream) : SIM_INVALID_VALUE;
  if (error || stream->kind == SIM_LEGACY || sim_is_captured(stream))
    return error ? error : SIM_INVALID_VALUE;
  sim_charge(began, SIM_COST_COPY, 1);
  began = sim_begin_charge();
  for (size_t i = 0; i < count; i++)
    if (sizes[i] == 0 || !fits(to[i], sizes[i]) || !fits(from[i], sizes[i]))
      return SIM_INVALID_VALUE;
  for (size_t i = count; i-- > 0;) {
    enqueue(stream, sim_one_row(to[i], from[i], sizes[i]), false);
    sim_tally(SIM_QUEUED_BYTES, sizes[i]);
    sim_tally(SIM_PAGEABLE_COPIES, !kind_of(to[i]) || !kind_of(from[i]));
  }
  sim_tally(SIM_QUEUED_COPIES, 1);
  sim_tally(SIM_BATCH_ENTRIES, count);
  sim_charge(began, SIM_COST_ENTRY, (double)count);
  if (!sim_delays_copies())
    sim_wait_for_stream(stream);
  return SIM_OK;
}

int sim_fill(void *to, int value, size_t size, void *handle) {
  sim_stream *stream = NULL;
  int error = kind_of(to) && fits(to, size) ? sim_find_stream(handle, &stream) : SIM_INVALID_VALUE;
  if (error || sim_is_captured(stream))
    return error;
  char *bytes = malloc(size + 1);
  if (!bytes)
    sim_die("out of memory", "fill");
  enqueue(stream, sim_one_row(to, memset(bytes, value, size), size), true);
  free(bytes);
  if (kind_of(to) == SIM_PINNED || !sim_delays_copies())
    sim_wait_for_stream(stream);
  return SIM_OK;
}
