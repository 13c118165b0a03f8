/* Where a derived datatype may pass from one variable into another. Calls on host memory need this
 * too, so it costs far less than the type's layout. */
#pragma once

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Every variable that the type covers has a byte at one of these offsets, or lies between two that
 * are too close for another kind of memory. */
typedef struct ru_type_parts {
  int64_t *offsets;
  size_t count, capacity;
  bool is_cached;
} ru_type_parts;

/* If memory runs out, it gives NULL or lacks some offsets. */
ru_type_parts *ru_type_parts_acquire(MPI_Datatype type);
/* Accepts NULL. */
void ru_type_parts_release(ru_type_parts *parts);
