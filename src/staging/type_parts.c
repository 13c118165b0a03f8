#include "staging/type_parts.h"

#include "staging/strips.h"
#include "staging/type_cache.h"
#include "staging/type_contents.h"

#include <stdlib.h>

/* GPU runtimes map their memory in units of at least 2 MiB. */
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

static MPI_Aint extent_of(MPI_Datatype type) {
  MPI_Aint lower_bound = 0;
  MPI_Aint extent = 0;
  PMPI_Type_get_extent(type, &lower_bound, &extent);
  return extent;
}

/* Displacements in elements stay within one array, unless they reach as far as addresses do. Equal
 * steps can join two variables, but hardly three. False if the type is one variable. */
static bool add_members(ru_type_parts *parts, ru_type_contents *contents, int64_t offset,
                        int64_t span) {
  ru_type_list list;
  if (ru_take_list(contents, &list)) {
    int64_t unit = list.is_in_elements ? extent_of(contents->types[0]) : 1;
    if (list.is_in_elements && !ru_is_address(span))
      return false;
    for (int64_t i = 0; i < list.count; i++)
      if (list.lengths[list.has_one_length ? 0 : i] > 0)
        add_type(parts, contents->types[list.has_one_type ? 0 : i],
                 offset + (list.offsets[i] * unit));
    return true;
  }
  if (contents->combiner == MPI_COMBINER_SUBARRAY || contents->combiner == MPI_COMBINER_DARRAY)
    return false;
  add_type(parts, contents->types[0], offset);
  if (contents->combiner == MPI_COMBINER_HVECTOR && ru_take_counts(contents, 2)[0] == 2)
    add_type(parts, contents->types[0], offset + *ru_take_addresses(contents, 1));
  return true;
}

static void add_type(ru_type_parts *parts, MPI_Datatype type, int64_t offset) {
  MPI_Aint first_byte = 0;
  MPI_Aint span = 0;
  ru_type_contents contents = {0};
  PMPI_Type_get_true_extent(type, &first_byte, &span);
  bool has_members = span > PAGE_BYTES && ru_type_contents_read(type, &contents) &&
                     contents.type_count > 0 && add_members(parts, &contents, offset, span);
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
