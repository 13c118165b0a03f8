/* Where a derived datatype may pass from one variable into another. Calls on host memory need this
 * too, so it costs far less than the type's layout. */
#pragma once

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

/* Every variable that the type covers has a byte at one of these offsets, or lies between two that
 * are too close for another kind of memory. */
typedef struct ru_type_parts {
  int64_t *offsets;
  size_t count, capacity;
  bool is_cached;
} ru_type_parts;

/* How many of these elements may each be a variable of their own. A long row is taken for one
 * array, since a query for each element would slow every strided message in host memory. */
static inline int64_t ru_variables_in_row(int64_t count, int64_t stride) {
  enum { MOST_VARIABLES = 16, LEAST_DISTANCE = 1 << 20 };
  return count == 2 || (count <= MOST_VARIABLES && llabs(stride) >= LEAST_DISTANCE) ? count : 1;
}

/* If memory runs out, it gives NULL or lacks some offsets. */
ru_type_parts *ru_type_parts_acquire(MPI_Datatype type);
/* Accepts NULL. */
void ru_type_parts_release(ru_type_parts *parts);
