/* The arguments with which a datatype was made, whether by an ordinary or a large-count call. */
#pragma once

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct ru_type_numbers {
  int64_t *at;
  int64_t count, taken;
} ru_type_numbers;

typedef struct ru_type_contents {
  int combiner;
  ru_type_numbers integers, addresses, large_counts;
  MPI_Datatype *types;
  int64_t type_count;
} ru_type_contents;

/* The second only remembers the answers of the first, and so takes any value, even no handle. */
bool ru_type_is_predefined(MPI_Datatype type);
bool ru_type_is_known_as_predefined(MPI_Datatype type);

int64_t ru_type_extent(MPI_Datatype type);

/* False if memory has run out. Free the contents either way. */
bool ru_type_contents_read(MPI_Datatype type, ru_type_contents *contents);
void ru_type_contents_free(ru_type_contents *contents);

/* Each gives the next array among the constructor's parameters. Counts are those that its
 * large-count form has as MPI_Count, and integers those that stay int. */
const int64_t *ru_take_integers(ru_type_contents *contents, int64_t length);
const int64_t *ru_take_counts(ru_type_contents *contents, int64_t length);

/* A vector's stride in bytes, which follows its two counts. `extent` is that of its elements. */
int64_t ru_take_stride(ru_type_contents *contents, int64_t extent);

/* The blocks of a struct, or of one of the four indexed types. */
typedef struct ru_type_list {
  int64_t count;
  const int64_t *lengths, *offsets;
  bool has_one_length, has_one_type;
  bool is_in_elements; /* the offsets are not in bytes */
} ru_type_list;

/* False for a type of another kind. */
bool ru_take_list(ru_type_contents *contents, ru_type_list *list);
