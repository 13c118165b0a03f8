#include "staging/datatypes/strips.h"

#include <stdlib.h>

static ru_strip moved(ru_strip strip, int64_t offset, int64_t packed) {
  strip.offset += offset;
  strip.packed += packed;
  return strip;
}

static ru_strip with_rows(ru_strip strip, int64_t rows, int64_t stride, int64_t packed_stride) {
  if (stride == strip.bytes && packed_stride == strip.bytes)
    return (ru_strip){strip.offset, strip.packed, strip.bytes * rows, 1, 0, 0};
  return (ru_strip){strip.offset, strip.packed, strip.bytes, rows, stride, packed_stride};
}

bool ru_strip_repeat(ru_strip strip, int64_t times, int64_t stride, int64_t packed_stride,
                     ru_strip_fn each, void *context) {
  if (times > 1 && strip.rows > 1 && stride == strip.rows * strip.stride &&
      packed_stride == strip.rows * strip.packed_stride)
    return each(context, with_rows(strip, strip.rows * times, strip.stride, strip.packed_stride));
  /* A strip has two dimensions and this has three, so the shorter of the outer two is a loop. */
  bool done = true;
  if (times <= strip.rows)
    for (int64_t i = 0; done && i < times; i++)
      done = each(context, moved(strip, i * stride, i * packed_stride));
  else
    for (int64_t i = 0; done && i < strip.rows; i++)
      done = each(context, with_rows(moved(strip, i * strip.stride, i * strip.packed_stride), times,
                                     stride, packed_stride));
  return done;
}

bool ru_strip_clip(ru_strip strip, int64_t packed_bytes, ru_strip_fn each, void *context) {
  int64_t room = packed_bytes - strip.packed;
  if (room >= ((strip.rows - 1) * strip.packed_stride) + strip.bytes)
    return each(context, strip);
  strip.rows = room < strip.bytes ? 0 : ((room - strip.bytes) / strip.packed_stride) + 1;
  ru_strip last = moved(strip, strip.rows * strip.stride, strip.rows * strip.packed_stride);
  last.rows = 1;
  last.bytes = packed_bytes - last.packed;
  return (strip.rows == 0 || each(context, strip)) && (last.bytes <= 0 || each(context, last));
}

static bool extends(ru_strip *last, ru_strip next) {
  int64_t distance = next.offset - last->offset;
  int64_t packed_distance = next.packed - last->packed;
  if (next.rows > 1 || packed_distance < 0)
    return false;
  if (last->rows == 1 && distance == last->bytes && packed_distance == last->bytes)
    last->bytes += next.bytes;
  else if (last->rows == 1 && next.bytes == last->bytes)
    *last = with_rows(*last, 2, distance, packed_distance);
  else if (next.bytes == last->bytes && distance == last->rows * last->stride &&
           packed_distance == last->rows * last->packed_stride)
    last->rows++;
  else
    return false;
  return true;
}

static bool append(void *context, ru_strip strip) {
  ru_strips *strips = context;
  if (strips->count > 0 && extends(&strips->at[strips->count - 1], strip))
    return true;
  if (strips->count == strips->capacity) {
    size_t capacity = (2 * strips->capacity) + 1;
    ru_strip *longer = realloc(strips->at, capacity * sizeof *longer);
    if (!longer)
      return false;
    strips->at = longer;
    strips->capacity = capacity;
  }
  strips->at[strips->count++] = strip;
  return true;
}

bool ru_strips_add(ru_strips *strips, const ru_strips *part, int64_t offset, int64_t times,
                   int64_t stride) {
  for (size_t i = 0; i < part->count; i++)
    if (!ru_strip_repeat(moved(part->at[i], offset, strips->bytes), times, stride, part->bytes,
                         append, strips))
      return false;
  strips->bytes += times * part->bytes;
  return true;
}
