#include "staging/datatypes/type_contents.h"

#include "staging/handle_hash.h"

#include <stdlib.h>

typedef struct envelope {
  MPI_Count integers, addresses, large_counts, types;
  int combiner;
} envelope;

static envelope envelope_of(MPI_Datatype type) {
  envelope sizes = {.combiner = MPI_COMBINER_NAMED};
#if MPI_VERSION >= 4
  PMPI_Type_get_envelope_c(type, &sizes.integers, &sizes.addresses, &sizes.large_counts,
                           &sizes.types, &sizes.combiner);
#else
  int counts[3] = {0};
  PMPI_Type_get_envelope(type, &counts[0], &counts[1], &counts[2], &sizes.combiner);
  sizes = (envelope){counts[0], counts[1], 0, counts[2], sizes.combiner};
#endif
  return sizes;
}

static bool is_pair(int combiner) {
#if MPI_VERSION * 10 + MPI_SUBVERSION >= 41
  return combiner == MPI_COMBINER_VALUE_INDEX;
#else
  (void)combiner;
  return false;
#endif
}

/* Such a handle is never freed. On a hash collision the later one is kept. */
enum { KNOWN_BITS = 10 };
static _Atomic MPI_Datatype known[1 << KNOWN_BITS];

bool ru_type_is_known_as_predefined(MPI_Datatype type) {
  return type && known[ru_hash_of_handle((uintptr_t)type, KNOWN_BITS)] == type;
}

bool ru_type_is_predefined(MPI_Datatype type) {
  if (ru_type_is_known_as_predefined(type))
    return true;
  envelope sizes = envelope_of(type);
  bool is_predefined =
      sizes.types == 0 ? sizes.combiner != MPI_COMBINER_STRUCT : is_pair(sizes.combiner);
  if (is_predefined)
    known[ru_hash_of_handle((uintptr_t)type, KNOWN_BITS)] = type;
  return is_predefined;
}

int64_t ru_type_extent(MPI_Datatype type) {
  MPI_Aint lower_bound = 0;
  MPI_Aint extent = 0;
  PMPI_Type_get_extent(type, &lower_bound, &extent);
  return extent;
}

static ru_type_numbers make_numbers(MPI_Count count) {
  return (ru_type_numbers){calloc((size_t)count + 1, sizeof(int64_t)), count, 0};
}

bool ru_type_contents_read(MPI_Datatype type, ru_type_contents *contents) {
  _Static_assert(sizeof(MPI_Aint) == sizeof(int64_t) && sizeof(MPI_Count) == sizeof(int64_t),
                 "MPI writes both kinds of number straight into arrays of int64_t");
  envelope sizes = envelope_of(type);
  *contents = (ru_type_contents){.combiner = sizes.combiner};
  if (sizes.combiner == MPI_COMBINER_NAMED)
    return true;
  contents->integers = make_numbers(sizes.integers);
  contents->addresses = make_numbers(sizes.addresses);
  contents->large_counts = make_numbers(sizes.large_counts);
  contents->types = calloc((size_t)sizes.types + 1, sizeof(MPI_Datatype));
  int *integers = calloc((size_t)sizes.integers + 1, sizeof *integers);
  MPI_Aint *addresses = (MPI_Aint *)contents->addresses.at;
  bool read = integers && addresses && contents->integers.at && contents->large_counts.at &&
              contents->types &&
#if MPI_VERSION >= 4
              PMPI_Type_get_contents_c(type, sizes.integers, sizes.addresses, sizes.large_counts,
                                       sizes.types, integers, addresses,
                                       (MPI_Count *)contents->large_counts.at,
                                       contents->types) == MPI_SUCCESS;
#else
              PMPI_Type_get_contents(type, (int)sizes.integers, (int)sizes.addresses,
                                     (int)sizes.types, integers, addresses,
                                     contents->types) == MPI_SUCCESS;
#endif
  for (MPI_Count i = 0; read && i < sizes.integers; i++)
    contents->integers.at[i] = integers[i];
  contents->type_count = read ? sizes.types : 0;
  free(integers);
  return read;
}

void ru_type_contents_free(ru_type_contents *contents) {
  for (int64_t i = 0; i < contents->type_count; i++)
    if (!ru_type_is_predefined(contents->types[i]))
      PMPI_Type_free(&contents->types[i]);
  free(contents->integers.at);
  free(contents->addresses.at);
  free(contents->large_counts.at);
  free((void *)contents->types);
}

static const int64_t *take(ru_type_numbers *numbers, int64_t length) {
  numbers->taken += length;
  return numbers->at + numbers->taken - length;
}

const int64_t *ru_take_integers(ru_type_contents *contents, int64_t length) {
  return take(&contents->integers, length);
}

const int64_t *ru_take_counts(ru_type_contents *contents, int64_t length) {
  return take(contents->large_counts.count ? &contents->large_counts : &contents->integers, length);
}

static const int64_t *take_addresses(ru_type_contents *contents, int64_t length) {
  return take(contents->large_counts.count ? &contents->large_counts : &contents->addresses,
              length);
}

int64_t ru_take_stride(ru_type_contents *contents, int64_t extent) {
  return contents->combiner == MPI_COMBINER_VECTOR ? *ru_take_counts(contents, 1) * extent
                                                   : *take_addresses(contents, 1);
}

bool ru_take_list(ru_type_contents *contents, ru_type_list *list) {
  int made_by = contents->combiner;
  list->has_one_length =
      made_by == MPI_COMBINER_INDEXED_BLOCK || made_by == MPI_COMBINER_HINDEXED_BLOCK;
  list->is_in_elements = made_by == MPI_COMBINER_INDEXED || made_by == MPI_COMBINER_INDEXED_BLOCK;
  list->has_one_type = made_by != MPI_COMBINER_STRUCT;
  if (list->has_one_type && !list->has_one_length && !list->is_in_elements &&
      made_by != MPI_COMBINER_HINDEXED)
    return false;
  list->count = *ru_take_counts(contents, 1);
  list->lengths = ru_take_counts(contents, list->has_one_length ? 1 : list->count);
  list->offsets = (list->is_in_elements ? ru_take_counts : take_addresses)(contents, list->count);
  return true;
}
