#include "staging/memory/block_copy.h"

#include "staging/layer.h"

#include <limits.h>
#include <sys/param.h>

static void *as_pointer(uintptr_t address) {
  return (void *)address; // NOLINT(performance-no-int-to-ptr): MPI_BOTTOM is no pointer
}

/* From the lowest byte of some strips to just past their highest. */
typedef struct span {
  int64_t start, end;
} span;

static span span_of(ru_strip strip) {
  int64_t reach = (strip.rows - 1) * strip.stride;
  return (span){strip.offset + MIN(reach, 0), strip.offset + MAX(reach, 0) + strip.bytes};
}

static bool is_in_allocation(const ru_block_copy *copy, span bytes) {
  const ru_pointer_info *memory = &copy->location->memory;
  return ru_allocation_holds(memory, copy->address + (uintptr_t)bytes.start) &&
         ru_allocation_holds(memory, copy->address + (uintptr_t)bytes.end - 1);
}

/* For a strip whose offsets count from `unpacked`, in host memory. */
static void move_rows(char *unpacked, char *packed, ru_strip strip, bool unpacks) {
  for (int64_t row = 0; row < strip.rows; row++) {
    char *spread = unpacked + strip.offset + (row * strip.stride);
    char *close = packed + strip.packed + (row * strip.packed_stride);
    memcpy(unpacks ? spread : close, unpacks ? close : spread, (size_t)strip.bytes);
  }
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
  if (memory->kind == RU_HOST_MEMORY)
    return ru_device_locate(as_pointer(last)).kind == RU_HOST_MEMORY;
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

static bool copy_backwards(const ru_block_copy *copy, ru_strip strip);

/* One copy must stay within one allocation, so a strip is halved until its parts do. */
static bool copy_strip(void *block_copy, ru_strip strip) {
  enum { MOST_ROWS_ONE_BY_ONE = 16 };
  const ru_block_copy *copy = block_copy;
  if (strip.rows > MOST_ROWS_ONE_BY_ONE && strip.stride <= -strip.bytes &&
      is_in_allocation(copy, span_of(strip)))
    return copy_backwards(copy, strip);
  uintptr_t first = copy->address + (uintptr_t)strip.offset;
  char *given = as_pointer(first);
  ru_pointer_info memory = copy->location->memory;
  if (!ru_allocation_holds(&memory, first))
    memory = ru_device_locate(given);
  if (memory.kind == RU_HOST_MEMORY && !copy->location->host_part)
    return copy->may_run_past ||
           ru_copies_fail(copy->copies, "the data runs past the end of its allocation");
  if (!fits_one_copy(&memory, first, strip)) {
    ru_strip rest = halve(&strip);
    return copy_strip(block_copy, strip) && copy_strip(block_copy, rest);
  }
  char *packed = copy->host + strip.packed;
  size_t stride = (size_t)strip.stride;
  size_t packed_stride = (size_t)strip.packed_stride;
  ru_device_rows rows =
      copy->to_buffer ? (ru_device_rows){given, packed, stride, packed_stride, .to_device = true}
                      : (ru_device_rows){packed, given, packed_stride, stride, .to_device = false};
  rows.bytes = (size_t)strip.bytes;
  rows.count = (size_t)strip.rows;
  if (memory.kind != RU_HOST_MEMORY)
    return ru_copies_queue(copy->copies, &memory, rows);
  memcpy(rows.to, rows.from, rows.bytes);
  return true;
}

/* No runtime takes a negative pitch, so the host turns the rows round in memory of its own. */
static bool copy_backwards(const ru_block_copy *copy, ru_strip strip) {
  ru_host_buffer *turned = ru_copies_take_memory(copy->copies, &copy->location->memory,
                                                 (size_t)(strip.rows * strip.bytes));
  if (!turned)
    return false;
  ru_block_copy forwards = *copy;
  forwards.host = turned->bytes;
  ru_strip on_device = {span_of(strip).start, 0,          strip.bytes, strip.rows,
                        -strip.stride,        strip.bytes};
  strip.offset = (strip.rows - 1) * strip.bytes;
  strip.stride = -strip.bytes;
  if (copy->to_buffer)
    move_rows(turned->bytes, copy->host, strip, true);
  bool is_copied = copy_strip(&forwards, on_device);
  is_copied = ru_copies_wait(copy->copies) && is_copied;
  if (is_copied && !copy->to_buffer)
    move_rows(turned->bytes, copy->host, strip, false);
  ru_pool_return(turned);
  return is_copied;
}

/* ---- A block as strips ---- */

static bool for_each_strip(const ru_block_copy *copy, ru_strip_fn each, void *context) {
  const ru_layout *layout = copy->layout;
  int64_t host_extent = copy->keeps_gaps ? layout->extent : layout->strips.bytes;
  for (size_t i = 0; i < layout->strips.count; i++) {
    ru_strip strip = layout->strips.at[i];
    if (copy->keeps_gaps) {
      strip.packed = strip.offset;
      strip.packed_stride = strip.stride;
    }
    if (!ru_strip_repeat(strip, copy->count, layout->extent, host_extent, each, context))
      return false;
  }
  return true;
}

static bool copy_clipped(void *block_copy, ru_strip strip) {
  return ru_strip_clip(strip, ((const ru_block_copy *)block_copy)->end, copy_strip, block_copy);
}

/* ---- Reading a block with its gaps, and packing it on the host ---- */

typedef struct whole_block {
  span span;
  int64_t copies; /* that its strips would take */
  char *on_host, *packed;
} whole_block;

static bool measure(void *context, ru_strip strip) {
  whole_block *whole = context;
  span own = span_of(strip);
  whole->span = (span){MIN(whole->span.start, own.start), MAX(whole->span.end, own.end)};
  whole->copies += strip.stride >= strip.bytes ? 1 : strip.rows;
  return true;
}

/* Memory from the virtual memory calls may have holes. */
static bool gains_by_reading_gaps(const ru_block_copy *copy, const whole_block *whole) {
  enum { FEW_COPIES = 8, MOST_TIMES_THE_DATA = 8, BYTES_WORTH_A_COPY = 4096 };
  const ru_pointer_info *memory = &copy->location->memory;
  int64_t bytes = whole->span.end - whole->span.start;
  return whole->copies > FEW_COPIES && bytes / whole->copies <= BYTES_WORTH_A_COPY &&
         bytes / MOST_TIMES_THE_DATA <= copy->count * copy->layout->strips.bytes &&
         memory->kind != RU_MAPPED_MEMORY && memory->bytes > 0 &&
         is_in_allocation(copy, whole->span);
}

static bool pack(void *context, ru_strip strip) {
  const whole_block *whole = context;
  strip.offset -= whole->span.start;
  move_rows(whole->on_host, whole->packed, strip, false);
  return true;
}

/* Pinned memory is never given back, so the gaps of a large block get none. */
static bool read_with_gaps(const ru_block_copy *copy, whole_block *whole) {
  enum { MOST_PINNED_BYTES = 16 << 20 };
  const ru_pointer_info *memory = &copy->location->memory;
  size_t bytes = (size_t)(whole->span.end - whole->span.start);
  ru_host_buffer *host = bytes <= MOST_PINNED_BYTES
                             ? ru_copies_take_memory(copy->copies, memory, bytes)
                             : ru_pool_take_new(bytes, NULL);
  if (!host)
    return ru_staging_lacks_memory(&copy->copies->error);
  whole->on_host = host->bytes;
  whole->packed = copy->host;
  ru_copies_queue(copy->copies, memory,
                  (ru_device_rows){host->bytes,
                                   as_pointer(copy->address + (uintptr_t)whole->span.start),
                                   .bytes = bytes, .count = 1});
  bool is_copied = ru_copies_wait(copy->copies) && for_each_strip(copy, pack, whole);
  ru_pool_return(host);
  return is_copied;
}

bool ru_copy_block(const ru_block_copy *copy) {
  whole_block whole = {.span = {INT64_MAX, INT64_MIN}};
  bool has_gaps = copy->layout->packed_type != MPI_DATATYPE_NULL;
  if (has_gaps && !copy->to_buffer && for_each_strip(copy, measure, &whole) &&
      gains_by_reading_gaps(copy, &whole))
    return read_with_gaps(copy, &whole);
  /* A reduction's rows may run backwards on the host too, which clipping cannot take. */
  return for_each_strip(copy, copy->end == INT64_MAX ? copy_strip : copy_clipped, (void *)copy);
}
