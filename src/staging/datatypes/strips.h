/* Where the bytes of a datatype lie, as strips that one two-dimensional copy each can move. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Rows of equal length at equal distances. Each has a place in the program's buffer, and one in the
 * packed data, which has the same bytes in the datatype's order and without gaps. */
typedef struct ru_strip {
  int64_t offset, packed;        /* of the first row */
  int64_t bytes, rows;           /* bytes in each row */
  int64_t stride, packed_stride; /* from row to row; meaningless for a single one */
} ru_strip;

typedef bool (*ru_strip_fn)(void *context, ru_strip strip);

/* Calls `each` with as few strips as cover `times` copies of this one. It stops if that fails. */
bool ru_strip_repeat(ru_strip strip, int64_t times, int64_t stride, int64_t packed_stride,
                     ru_strip_fn each, void *context);

/* The same for the part that lies in the first `packed_bytes` of the packed data. */
bool ru_strip_clip(ru_strip strip, int64_t packed_bytes, ru_strip_fn each, void *context);

typedef struct ru_strips {
  ru_strip *at; /* to be freed */
  size_t count, capacity;
  int64_t bytes; /* of all of them */
} ru_strips;

/* Adds `times` copies of `part`, the first at this offset. False if memory has run out. */
bool ru_strips_add(ru_strips *strips, const ru_strips *part, int64_t offset, int64_t times,
                   int64_t stride);
