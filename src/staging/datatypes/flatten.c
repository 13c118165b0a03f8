#include "staging/datatypes/flatten.h"

#include "staging/layer.h"

#include <stdlib.h>
#include <sys/param.h>

static bool add_elements(ru_strips *strips, const ru_layout *element, int64_t offset,
                         int64_t count) {
  return ru_strips_add(strips, &element->strips, offset, count, element->extent);
}

/* Blocks of `length` elements, which are `extent` apart within a block. */
static bool add_blocks(ru_strips *strips, const ru_strips *element, int64_t extent, int64_t offset,
                       int64_t blocks, int64_t length, int64_t stride) {
  ru_strips block = {0};
  bool added = ru_strips_add(&block, element, 0, length, extent) &&
               ru_strips_add(strips, &block, offset, blocks, stride);
  free(block.at);
  return added;
}

static bool add_vector(ru_type_contents *contents, const ru_layout *element, ru_strips *strips) {
  const int64_t *shape = ru_take_counts(contents, 2);
  int64_t stride = ru_take_stride(contents, element->extent);
  return add_blocks(strips, &element->strips, element->extent, 0, shape[0], shape[1], stride);
}

static bool add_list(const ru_type_list *list, ru_layout *const *members, ru_strips *strips) {
  bool added = true;
  for (int64_t i = 0; added && i < list->count; i++) {
    const ru_layout *element = members[list->has_one_type ? 0 : i];
    added = add_elements(strips, element,
                         list->offsets[i] * (list->is_in_elements ? element->extent : 1),
                         list->lengths[list->has_one_length ? 0 : i]);
  }
  return added;
}

/* The indices that a subarray or a distributed array takes along one dimension: a block of `length`
 * from `first` on, and again after each `period`. */
typedef struct dimension {
  int64_t size, first, length, period;
} dimension;

/* Replaces the strips of one element with those of the dimension. */
static bool widen(ru_strips *strips, int64_t extent, dimension along) {
  int64_t room = along.size - along.first;
  int64_t blocks = room < along.length ? 0 : ((room - along.length) / along.period) + 1;
  int64_t last = along.first + (blocks * along.period); /* the array's end may cut this block */
  ru_strips wider = {0};
  bool added = add_blocks(&wider, strips, extent, along.first * extent, blocks, along.length,
                          along.period * extent) &&
               ru_strips_add(&wider, strips, last * extent, MAX(along.size - last, 0), extent);
  free(strips->at);
  *strips = wider;
  return added;
}

static void read_subarray(ru_type_contents *contents, int64_t count, dimension *dimensions) {
  const int64_t *sizes = ru_take_counts(contents, count);
  const int64_t *lengths = ru_take_counts(contents, count);
  const int64_t *firsts = ru_take_counts(contents, count);
  for (int64_t d = 0; d < count; d++)
    dimensions[d] = (dimension){sizes[d], firsts[d], lengths[d], MAX(sizes[d], 1)};
}

/* The grid of ranks is in C order, whatever the array's. */
static void read_distribution(ru_type_contents *contents, int64_t rank, int64_t count,
                              dimension *dimensions) {
  const int64_t *sizes = ru_take_counts(contents, count);
  const int64_t *kinds = ru_take_integers(contents, count);
  const int64_t *lengths = ru_take_integers(contents, count);
  const int64_t *grid = ru_take_integers(contents, count);
  for (int64_t d = count - 1; d >= 0; rank /= grid[d--]) {
    int64_t length = lengths[d];
    if (kinds[d] == MPI_DISTRIBUTE_NONE || length == MPI_DISTRIBUTE_DFLT_DARG)
      length = kinds[d] == MPI_DISTRIBUTE_CYCLIC ? 1 : (sizes[d] + grid[d] - 1) / grid[d];
    dimensions[d] =
        (dimension){sizes[d], (rank % grid[d]) * length, length, MAX(grid[d] * length, 1)};
  }
}

static bool add_array(ru_type_contents *contents, const ru_layout *element, ru_strips *strips) {
  bool is_distributed = contents->combiner == MPI_COMBINER_DARRAY;
  int64_t rank = is_distributed ? ru_take_integers(contents, 2)[1] : 0;
  int64_t count = *ru_take_integers(contents, 1);
  dimension *dimensions = calloc((size_t)count + 1, sizeof *dimensions);
  if (!dimensions)
    return false;
  if (is_distributed)
    read_distribution(contents, rank, count, dimensions);
  else
    read_subarray(contents, count, dimensions);
  bool last_is_fastest = *ru_take_integers(contents, 1) == MPI_ORDER_C;
  bool added = add_elements(strips, element, 0, 1);
  int64_t extent = element->extent;
  for (int64_t d = 0; added && d < count; d++) {
    dimension along = dimensions[last_is_fastest ? count - 1 - d : d];
    added = widen(strips, extent, along);
    extent *= along.size;
  }
  free(dimensions);
  return added;
}

bool ru_flatten(ru_type_contents *contents, ru_layout *const *members, ru_strips *strips,
                ru_staging_error *error) {
  ru_type_list list;
  if (ru_take_list(contents, &list))
    return add_list(&list, members, strips) || ru_staging_lacks_memory(error);
  bool added = false;
  switch (contents->combiner) {
  case MPI_COMBINER_DUP:
  case MPI_COMBINER_RESIZED:
    added = add_elements(strips, members[0], 0, 1);
    break;
  case MPI_COMBINER_CONTIGUOUS:
    added = add_elements(strips, members[0], 0, *ru_take_counts(contents, 1));
    break;
  case MPI_COMBINER_VECTOR:
  case MPI_COMBINER_HVECTOR:
    added = add_vector(contents, members[0], strips);
    break;
  case MPI_COMBINER_SUBARRAY:
  case MPI_COMBINER_DARRAY:
    added = add_array(contents, members[0], strips);
    break;
  default:
    return ru_staging_fail(error, MPI_ERR_TYPE, "its datatype is of an unknown kind",
                           "MPI_Type_get_envelope");
  }
  return added || ru_staging_lacks_memory(error);
}
