/* The collectives that move data. */
#include "trial.h"

/* One side of a call, with the arrays of its v and w forms. */
typedef struct blocks {
  void *start;
  int count;
  MPI_Datatype type;
  int counts[MOST_RANKS], places[MOST_RANKS], offsets[MOST_RANKS];
  MPI_Aint wide_offsets[MOST_RANKS];
  MPI_Datatype types[MOST_RANKS];
} blocks;

/* Block i has weights[i] times the message, and the blocks lie in a drawn order with gaps. */
static blocks lay_out_blocks(trial *each, int side, message data, int count, const int *weights) {
  blocks made = {.count = data.count[side], .type = data.type[side]};
  MPI_Aint lower = 0;
  MPI_Aint extent = 0;
  MPI_Type_get_extent(made.type, &lower, &extent);
  int turn = draw_own(each, MOST_RANKS);
  int gap = draw_own(each, 2);
  int end = 0;
  for (int i = 0; i < count; i++) {
    int at = (i + turn) % count;
    made.counts[at] = weights[at] * made.count;
    made.places[at] = end + gap;
    made.wide_offsets[at] = made.places[at] * extent;
    made.offsets[at] = (int)made.wide_offsets[at];
    made.types[at] = made.type;
    end = made.places[at] + made.counts[at];
  }
  made.start = lay_out(each, side, made.type, end + (count + 1) * made.count);
  return made;
}

#define ONE(side) (side).start, (side).count, (side).type
#define V(side) (side).start, (side).counts, (side).places, (side).type
#define W(side, offsets) (side).start, (side).counts, (side).offsets, (side).types

static void try_with_root(trial *each, MPI_Comm comm, int kind, message data, int peers,
                          int own_weight, const int *weights, bool in_place) {
  int root = draw(each, each->size);
  bool is_root = root == each->rank;
  /* In MPICH's gather and scatter, two groups of different sizes may choose different ways. */
  if (IS_MPICH && comm == two_groups && kind % 2 == 1)
    kind++;
  if (IS_MPICH && !IS_OLD_MPICH && comm == two_groups && kind == 0 && each->type_count > 0)
    kind = 2; /* MPICH 5's MPI_Ibcast between groups misplaces a type that starts early */
  if (!IS_MPICH && comm == two_groups && kind == 4 && each->type_count > 0)
    kind--; /* Open MPI's MPI_Scatterv between groups miscounts some derived types */
  if (comm == two_groups)
    root = root % 2 != each->rank % 2 ? root / 2 : is_root ? MPI_ROOT : MPI_PROC_NULL;
  blocks out = lay_out_blocks(each, SEND, data, peers, weights);
  blocks in = lay_out_blocks(each, RECEIVE, data, peers, weights);
  blocks *own = kind <= 2 ? &out : &in;
  if (in_place && is_root && kind > 0)
    own->start = MPI_IN_PLACE; // NOLINT(performance-no-int-to-ptr)
  if (kind == 2 && draw(each, 2) && own_weight > 1)
    own_weight--; /* the root allows more than comes */
  if (kind == 2 || kind == 4)
    own->count *= own_weight;
  ready(each);
  if (kind == 0)
    ANY_FORM(each, Bcast, Ibcast, ONE(in), root, comm);
  else if (kind == 1)
    ANY_FORM(each, Gather, Igather, ONE(out), ONE(in), root, comm);
  else if (kind == 2)
    ANY_FORM(each, Gatherv, Igatherv, ONE(out), V(in), root, comm);
  else if (kind == 3)
    ANY_FORM(each, Scatter, Iscatter, ONE(out), ONE(in), root, comm);
  else
    ANY_FORM(each, Scatterv, Iscatterv, V(out), ONE(in), root, comm);
}

static void try_among_all(trial *each, MPI_Comm comm, int kind, message data, int peers,
                          int own_weight, const int *weights, bool in_place) {
  int between[MOST_RANKS];
  for (int i = 0; i < peers; i++)
    between[i] = kind == 1 ? weights[i] : (weights[i] + own_weight) % 2;
  blocks out = lay_out_blocks(each, SEND, data, peers, between);
  blocks in = lay_out_blocks(each, RECEIVE, data, peers, between);
  if (in_place)
    out.start = MPI_IN_PLACE; // NOLINT(performance-no-int-to-ptr)
  ready(each);
  if (kind == 0)
    ANY_FORM(each, Allgather, Iallgather, ONE(out), ONE(in), comm);
  else if (kind == 1)
    ANY_FORM(each, Allgatherv, Iallgatherv, out.start, out.count * own_weight, out.type, V(in),
             comm);
  else if (kind == 2)
    ANY_FORM(each, Alltoall, Ialltoall, ONE(out), ONE(in), comm);
  else if (kind == 3)
    ANY_FORM(each, Alltoallv, Ialltoallv, V(out), V(in), comm);
  else
    ANY_FORM(each, Alltoallw, Ialltoallw, W(out, offsets), W(in, offsets), comm);
}

void try_collective(trial *each) {
  bool is_between_groups = draw(each, 5) == 0;
  bool in_place = !is_between_groups && draw(each, 3) == 0;
  int weights[MOST_RANKS] = {0};
  int own_weight = 0;
  int peers = 0;
  for (int rank = 0; rank < each->size; rank++) {
    int weight = draw(each, 3);
    own_weight = rank == each->rank ? weight : own_weight;
    if (!is_between_groups || rank % 2 != each->rank % 2)
      weights[peers++] = weight;
  }
  tell(each, is_between_groups ? "between-groups" : in_place ? "in-place" : "collective");
  message data = draw_message(each);
  int kind = draw(each, 5);
  (draw(each, 2) ? try_with_root : try_among_all)(each,
                                                  is_between_groups ? two_groups : MPI_COMM_WORLD,
                                                  kind, data, peers, own_weight, weights, in_place);
}

void try_neighbours(trial *each) {
  static const int ones[MOST_RANKS] = {1, 1, 1, 1, 1, 1, 1, 1};
  MPI_Comm comm = draw(each, 2) ? line_of_ranks : graph_of_ranks;
  tell(each, comm == line_of_ranks ? "line" : "graph");
  message data = draw_message(each);
  blocks out = lay_out_blocks(each, SEND, data, each->size, ones);
  blocks in = lay_out_blocks(each, RECEIVE, data, each->size, ones);
  /* An old MPICH's MPI_Neighbor_alltoallw needs as many sources as destinations. */
  int kind = draw(each, IS_OLD_MPICH && comm == graph_of_ranks ? 4 : 5);
  ready(each);
  if (kind == 0)
    ANY_FORM(each, Neighbor_allgather, Ineighbor_allgather, ONE(out), ONE(in), comm);
  else if (kind == 1)
    ANY_FORM(each, Neighbor_allgatherv, Ineighbor_allgatherv, ONE(out), V(in), comm);
  else if (kind == 2)
    ANY_FORM(each, Neighbor_alltoall, Ineighbor_alltoall, ONE(out), ONE(in), comm);
  else if (kind == 3)
    ANY_FORM(each, Neighbor_alltoallv, Ineighbor_alltoallv, V(out), V(in), comm);
  else
    ANY_FORM(each, Neighbor_alltoallw, Ineighbor_alltoallw, W(out, wide_offsets),
             W(in, wide_offsets), comm);
}
