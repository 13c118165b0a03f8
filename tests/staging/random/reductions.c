/* Reductions, with operations whose result does not depend on the order. */
#include "trial.h"

/* The program's own operation gets elements of three ints with gaps, the first before the start.
 * MPICH crashes on that in place, and Open MPI in MPI_Ireduce and MPI_Reduce_init. */
enum { PLACES = 3, EXTENT_IN_INTS = 6 };
static const int from_before[PLACES] = {-2, 1, 3}, from_the_start[PLACES] = {0, 3, 5};
static const int *places;

// NOLINTNEXTLINE(readability-non-const-parameter): MPI's signature
static void add_with_gaps(void *in, void *inout, int *count, MPI_Datatype *type) {
  (void)type;
  for (int i = 0; i < *count * PLACES; i++) {
    int at = i / PLACES * EXTENT_IN_INTS + places[i % PLACES];
    ((unsigned *)inout)[at] += ((const unsigned *)in)[at];
  }
}

typedef struct operands {
  void *send, *receive;
  int count;
  MPI_Datatype type;
  MPI_Op op;
} operands;

static operands draw_operands(trial *each) {
  static MPI_Op own_op = MPI_OP_NULL;
  operands made = {.count = draw(each, (int[]){3, 200, 30000}[draw(each, 3)]),
                   .type = MPI_UNSIGNED,
                   .op = MPI_SUM};
  int kind = draw(each, 4);
  if (kind == 1) {
    made.type = MPI_UINT64_T;
    made.op = MPI_BXOR;
  } else if (kind == 2) {
    made.type = MPI_2INT;
    made.op = MPI_MINLOC;
  } else if (kind == 3) {
    tell(each, "own-operation");
    if (own_op == MPI_OP_NULL)
      MPI_Op_create(add_with_gaps, 1, &own_op);
    made.op = own_op;
    made.count %= 200;
    MPI_Type_create_indexed_block(PLACES, 1, places, MPI_UNSIGNED, &made.type);
    MPI_Type_commit(&made.type);
    each->types[each->type_count++] = made.type;
  }
  made.send = lay_out(each, SEND, made.type, made.count * each->size);
  made.receive = lay_out(each, RECEIVE, made.type, made.count * each->size);
  return made;
}

#define OPERANDS(of) (of).send, (of).receive, (of).count, (of).type, (of).op

static void reduce_and_scatter(trial *each, operands of, bool in_blocks, bool in_place) {
  int shares[MOST_RANKS] = {0};
  /* In place, MPICH 4.0 aborts if a long share overlaps the place that it moves to. */
  bool are_equal = in_blocks || (IS_OLD_MPICH && in_place);
  for (int rank = 0; rank < each->size; rank++)
    shares[rank] = are_equal ? of.count : draw(each, of.count + 1);
  MPI_Aint lower = 0;
  MPI_Aint extent = 0;
  MPI_Type_get_extent(of.type, &lower, &extent);
  /* In place, MPI may leave anything beyond the rank's share. */
  if (in_place)
    each->compared =
        (size_t)((char *)of.receive + lower - each->arena[RECEIVE] + extent * shares[each->rank]);
  if (in_blocks)
    ANY_FORM(each, Reduce_scatter_block, Ireduce_scatter_block, OPERANDS(of), MPI_COMM_WORLD);
  else
    ANY_FORM(each, Reduce_scatter, Ireduce_scatter, of.send, of.receive, shares, of.type, of.op,
             MPI_COMM_WORLD);
}

void try_reduction(trial *each) {
  int kind = draw(each, 7);
  int root = draw(each, each->size);
  MPI_Comm comm = kind < 2 && draw(each, 4) == 0 ? two_groups : MPI_COMM_WORLD;
  bool in_place = comm != two_groups && kind < 6 && draw(each, 2);
  if (IS_OLD_MPICH && in_place)
    root = 0; /* it crashes in a long MPI_Reduce to another */
  tell(each, comm == two_groups ? "between-groups" : in_place ? "in-place" : "reduction");
  places = IS_MPICH || kind == 0 ? from_the_start : from_before;
  operands of = draw_operands(each);
  if (in_place && (kind != 0 || root == each->rank))
    of.send = MPI_IN_PLACE; // NOLINT(performance-no-int-to-ptr)
  if (kind == 0 && root != each->rank && draw_own(each, 2))
    of.receive = NULL;
  if (comm == two_groups)
    root = root % 2 != each->rank % 2 ? root / 2 : root == each->rank ? MPI_ROOT : MPI_PROC_NULL;
  if (kind == 3 && each->rank == 0)
    each->compared = 0; /* its result is undefined */
  ready(each);
  if (kind == 0)
    ANY_FORM(each, Reduce, Ireduce, OPERANDS(of), root, comm);
  else if (kind == 1)
    ANY_FORM(each, Allreduce, Iallreduce, OPERANDS(of), comm);
  else if (kind == 2)
    ANY_FORM(each, Scan, Iscan, OPERANDS(of), comm);
  else if (kind == 3)
    ANY_FORM(each, Exscan, Iexscan, OPERANDS(of), comm);
  else if (kind < 6)
    reduce_and_scatter(each, of, kind == 4, in_place);
  else
    EITHER(each, MPI_Reduce_local, OPERANDS(of));
}
