/* Drawn datatypes. No two of a type's bytes overlap, so any can receive. */
#include "trial.h"

enum { MOST_BLOCKS = 4, COLUMNS = 256 };

static MPI_Aint extent_of(MPI_Datatype type) {
  MPI_Aint lower = 0;
  MPI_Aint extent = 0;
  MPI_Type_get_extent(type, &lower, &extent);
  return extent;
}

/* Blocks with gaps between them, in a drawn order. A struct's last member may be of `other`. */
static MPI_Datatype draw_list(trial *each, MPI_Datatype part, MPI_Datatype other) {
  int kind = draw(each, 5);
  int count = 1 + draw(each, MOST_BLOCKS);
  int turn = draw(each, count);
  int lengths[MOST_BLOCKS] = {0};
  int places[MOST_BLOCKS] = {0};
  MPI_Aint offsets[MOST_BLOCKS] = {0};
  MPI_Datatype members[MOST_BLOCKS];
  int at = draw(each, 5) - 2;
  for (int i = 0; i < count; i++) {
    int index = (i + turn) % count;
    lengths[index] = kind < 2 ? 2 : draw(each, 3) + (i == 0 || each->is_drawing_for_file);
    places[index] = at + draw(each, 2);
    offsets[index] = places[index] * extent_of(part);
    members[index] = part;
    at = places[index] + lengths[index];
    if (kind == 4 && i == count - 1 && i > 0 && other != MPI_DATATYPE_NULL) {
      MPI_Aint lower = 0;
      MPI_Aint extent = 0;
      MPI_Type_get_extent(part, &lower, &extent);
      members[index] = other;
      offsets[index] += lower;
    }
  }
  MPI_Datatype made;
  if (kind == 0)
    MPI_Type_create_indexed_block(count, 2, places, part, &made);
  else if (kind == 1)
    MPI_Type_create_hindexed_block(count, 2, offsets, part, &made);
  else if (kind == 2)
    MPI_Type_indexed(count, lengths, places, part, &made);
  else if (kind == 3)
    MPI_Type_create_hindexed(count, lengths, offsets, part, &made);
  else
    MPI_Type_create_struct(count, lengths, offsets, members, &made);
  tell(each, kind == 4 ? "struct" : "indexed");
  return made;
}

static MPI_Datatype draw_array(trial *each, MPI_Datatype part) {
  int dimensions = 1 + draw(each, 3);
  int order = draw(each, 2) ? MPI_ORDER_C : MPI_ORDER_FORTRAN;
  int sizes[3];
  int lengths[3];
  int starts[3];
  int kinds[3];
  int grid[3];
  int ranks = 1;
  for (int d = 0; d < dimensions; d++) {
    sizes[d] = 4 + draw(each, 4);
    lengths[d] = 1 + draw(each, sizes[d]);
    starts[d] = draw(each, sizes[d] - lengths[d] + 1);
    kinds[d] =
        (int[]){MPI_DISTRIBUTE_NONE, MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC}[draw(each, 3)];
    grid[d] = kinds[d] == MPI_DISTRIBUTE_NONE ? 1 : 2;
    ranks *= grid[d];
  }
  MPI_Datatype made;
  if (draw(each, 2)) {
    tell(each, "subarray");
    MPI_Type_create_subarray(dimensions, sizes, lengths, starts, order, part, &made);
    return made;
  }
  for (int d = 0; d < dimensions; d++)
    lengths[d] = kinds[d] == MPI_DISTRIBUTE_CYCLIC && draw(each, 2) ? 2 : MPI_DISTRIBUTE_DFLT_DARG;
  tell(each, "darray");
  MPI_Type_create_darray(ranks, draw(each, ranks), dimensions, sizes, kinds, lengths, grid, order,
                         part, &made);
  return made;
}

static MPI_Datatype draw_around(trial *each, MPI_Datatype part, MPI_Datatype other) {
  MPI_Datatype made;
  MPI_Aint lower = 0;
  MPI_Aint extent = 0;
  MPI_Type_get_extent(part, &lower, &extent);
  int count = 1 + draw(each, 5);
  int length = 1 + draw(each, 3);
  int stride = length + draw(each, 3);
  switch (draw(each, 8)) {
  case 0:
    tell(each, "contiguous");
    EITHER(each, MPI_Type_contiguous, count, part, &made);
    return made;
  case 1:
    tell(each, "vector");
    EITHER(each, MPI_Type_vector, count, length, stride, part, &made);
    return made;
  case 2:
    tell(each, "backwards");
    count *= extent <= 64 && draw(each, 2) ? 9 : 1; /* many rows take another way through staging */
    EITHER(each, MPI_Type_create_hvector, count, length, -(stride + 1) * extent, part, &made);
    return made;
  case 3:
    tell(each, "resized");
    MPI_Type_create_resized(part, lower - 8L * length, extent + 8L * stride, &made);
    return made;
  case 4:
    tell(each, "dup");
    MPI_Type_dup(part, &made);
    return made;
  default:
    return draw_list(each, part, other);
  }
}

/* One column of a matrix, so that the next element begins inside this one. */
static MPI_Datatype make_column(trial *each, MPI_Datatype base) {
  MPI_Datatype column;
  MPI_Datatype made;
  tell(each, "column");
  MPI_Type_vector(2 + draw(each, 6), 1, COLUMNS, base, &column);
  MPI_Type_create_resized(column, 0, extent_of(base), &made);
  MPI_Type_free(&column);
  return made;
}

static MPI_Datatype draw_derived(trial *each, MPI_Datatype base, MPI_Datatype other) {
  MPI_Datatype type = draw(each, 4) == 0 ? draw_array(each, base) : draw_around(each, base, other);
  for (int depth = draw(each, 3); depth > 0; depth--) {
    MPI_Datatype inner = type;
    type = draw_around(each, inner, MPI_DATATYPE_NULL);
    MPI_Type_free(&inner);
  }
  return type;
}

message draw_message(trial *each) {
  const MPI_Datatype bases[] = {MPI_CHAR,   MPI_SHORT,     MPI_INT,
                                MPI_DOUBLE, MPI_SHORT_INT, MPI_DOUBLE_INT};
  const int longest[] = {1, 8, 300, 5000, 12000};
  MPI_Datatype base = bases[draw(each, each->is_drawing_for_file ? 4 : 6)];
  int kind = draw(each, 8);
  if (kind < 3) {
    int count = draw(each, 12) ? 1 + draw(each, longest[draw(each, is_pair(base) ? 3 : 5)]) : 0;
    tell(each, count == 0 ? "empty" : is_pair(base) ? "pairs" : "plain");
    return (message){{base, base}, {count, count}};
  }
  bool is_mixed = kind == 3;
  MPI_Datatype type = kind == 4 ? make_column(each, base)
                                : draw_derived(each, base, is_mixed ? MPI_CHAR : MPI_DATATYPE_NULL);
  MPI_Type_commit(&type);
  each->types[each->type_count++] = type;
  int count = 1 + draw(each, extent_of(type) > 20000 ? 1 : 4);
  message made = {{type, type}, {count, count}};
  if (!is_mixed && draw(each, 2)) {
    int side = draw(each, 2);
    int bytes = 0;
    int base_bytes = 0;
    MPI_Type_size(type, &bytes);
    MPI_Type_size(base, &base_bytes);
    tell(each, side == SEND ? "from-plain" : "to-plain");
    made.type[side] = base;
    made.count[side] *= bytes / base_bytes;
  }
  return made;
}

void free_types(trial *each) {
  while (each->type_count > 0)
    MPI_Type_free(&each->types[--each->type_count]);
}
