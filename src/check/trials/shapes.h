/* The sizes and places of the transfers that are tried. */
#pragma once

#include <stddef.h>

typedef struct ru_shape {
  size_t bytes;  /* a multiple of 4; for Alltoall, at most this much in all */
  size_t offset; /* within each half of the block */
} ru_shape;

/* Each list ends with a shape of 0 bytes. Only a deep check tries the largest. */
extern const ru_shape ru_smallest_shapes[], ru_larger_shapes[], ru_largest_shapes[];
extern const ru_shape ru_group_shapes[];

/* Whole 2 MiB units, so that the driver puts no other allocation on the same pages. */
enum { RU_BLOCK_BYTES = 6 << 20, RU_DEEP_BLOCK_BYTES = 130 << 20 };
