#include "staging/datatypes/type_parts.h"

#include "staging/datatypes/type_cache.h"
#include "staging/datatypes/type_contents.h"

#include <stdlib.h>

/* GPU runtimes map their memory in units of 2 MiB or more. So a region of 1 MiB whose first and
 * last part are on the host has no device memory between them. */
enum { PAGE_BYTES = 4096, REGION_BITS = 20 };

static void add_offset(ru_type_parts *parts, int64_t offset) {
  if (parts->count == parts->capacity) {
    size_t capacity = (2 * parts->capacity) + 1;
    int64_t *longer = realloc(parts->offsets, capacity * sizeof *longer);
    if (!longer)
      return;
    parts->offsets = longer;
    parts->capacity = capacity;
  }
  parts->offsets[parts->count++] = offset;
}

static void add_type(ru_type_parts *parts, MPI_Datatype type, int64_t offset);

static void add_row(ru_type_parts *parts, MPI_Datatype element, int64_t offset, int64_t count) {
  int64_t extent = ru_type_extent(element);
  for (int64_t i = 0; i < ru_variables_in_row(count, extent); i++)
    add_type(parts, element, offset + (i * extent));
}

/* Any displacement, stride or extent may be the distance between two variables. Returns false if
 * the type is taken for one variable. */
static bool add_members(ru_type_parts *parts, ru_type_contents *contents, int64_t offset) {
  int made_by = contents->combiner;
  MPI_Datatype element = contents->types[0];
  ru_type_list list;
  if (ru_take_list(contents, &list)) {
    for (int64_t i = 0; i < list.count; i++) {
      element = contents->types[list.has_one_type ? 0 : i];
      add_row(parts, element,
              offset + (list.offsets[i] * (list.is_in_elements ? ru_type_extent(element) : 1)),
              list.lengths[list.has_one_length ? 0 : i]);
    }
  } else if (made_by == MPI_COMBINER_VECTOR || made_by == MPI_COMBINER_HVECTOR) {
    const int64_t *shape = ru_take_counts(contents, 2);
    int64_t stride = ru_take_stride(contents, ru_type_extent(element));
    for (int64_t i = 0; i < ru_variables_in_row(shape[0], stride); i++)
      add_row(parts, element, offset + (i * stride), shape[1]);
  } else if (made_by != MPI_COMBINER_SUBARRAY && made_by != MPI_COMBINER_DARRAY) {
    add_row(parts, element, offset,
            made_by == MPI_COMBINER_CONTIGUOUS ? *ru_take_counts(contents, 1) : 1);
  } else {
    return false;
  }
  return true;
}

static void add_type(ru_type_parts *parts, MPI_Datatype type, int64_t offset) {
  MPI_Aint first_byte = 0;
  MPI_Aint span = 0;
  ru_type_contents contents = {0};
  PMPI_Type_get_true_extent(type, &first_byte, &span);
  bool has_members = span > PAGE_BYTES && ru_type_contents_read(type, &contents) &&
                     contents.type_count > 0 && add_members(parts, &contents, offset);
  ru_type_contents_free(&contents);
  if (!has_members && span > 0)
    add_offset(parts, offset + first_byte);
}

static int by_value(const void *first, const void *second) {
  return (*(const int64_t *)first > *(const int64_t *)second) -
         (*(const int64_t *)first < *(const int64_t *)second);
}

/* Keeps the first and the last offset of each region. */
static void thin_out(ru_type_parts *parts) {
  int64_t *at = parts->offsets;
  size_t kept = 1;
  qsort(at, parts->count, sizeof *at, by_value);
  for (size_t i = 1; i < parts->count; i++)
    if (i + 1 == parts->count || at[kept - 1] >> REGION_BITS != at[i + 1] >> REGION_BITS)
      at[kept++] = at[i];
  parts->count = kept;
}

static int forget(MPI_Datatype type, int key, void *parts, void *unused) {
  (void)type, (void)key, (void)unused;
  ((ru_type_parts *)parts)->is_cached = false;
  ru_type_parts_release(parts);
  return MPI_SUCCESS;
}

ru_type_parts *ru_type_parts_acquire(MPI_Datatype type) {
  ru_type_parts *parts = ru_type_cache_get(RU_CACHED_PARTS, type);
  if (parts || !(parts = calloc(1, sizeof *parts)))
    return parts;
  add_type(parts, type, 0);
  if (parts->count > 0)
    thin_out(parts);
  parts->is_cached = true;
  if (!ru_type_cache_set(RU_CACHED_PARTS, type, parts, forget))
    parts->is_cached = false;
  return parts;
}

void ru_type_parts_release(ru_type_parts *parts) {
  if (!parts || parts->is_cached)
    return;
  free(parts->offsets);
  free(parts);
}
