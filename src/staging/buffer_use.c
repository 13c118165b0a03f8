#include "staging/buffer_use.h"

#include <stdlib.h>
#include <sys/param.h>

#define PATH(name) RU_PATH_BIT(name)
/* A collective that has no trial of its own may be made of messages, whatever the others use. */
#define MOVES (RU_P2P_PATHS | PATH(BCAST) | PATH(ALLTOALL))
#define MOVES_LATER (RU_P2P_PATHS | PATH(IBCAST) | PATH(IALLTOALL))
#define REDUCES_LATER (PATH(IALLREDUCE) | PATH(IREDUCE))

/* The check's trials that take the same way through MPI as a call. A persistent collective counts
 * as nonblocking. `in_place` is needed as well when the call has MPI_IN_PLACE. */
static const struct {
  unsigned blocking, nonblocking, in_place;
} paths[] = {
    [RU_SEND] = {RU_P2P_PATHS, RU_P2P_PATHS, 0},
    [RU_RECEIVE] = {RU_P2P_PATHS, RU_P2P_PATHS, 0},
    [RU_SENDRECV] = {RU_P2P_PATHS, RU_P2P_PATHS, 0},
    /* These two pack the message into a buffer first. */
    [RU_BUFFERED_SEND] = {RU_P2P_PATHS | PATH(PACK), RU_P2P_PATHS | PATH(PACK), 0},
    [RU_REPLACE] = {RU_P2P_PATHS | PATH(PACK), RU_P2P_PATHS | PATH(PACK), 0},
    [RU_BCAST] = {PATH(BCAST), PATH(IBCAST), 0},
    [RU_GATHER] = {MOVES, MOVES_LATER, 0},
    [RU_SCATTER] = {MOVES, MOVES_LATER, 0},
    [RU_ALLGATHER] = {MOVES, MOVES_LATER, 0},
    [RU_ALLTOALL] = {PATH(ALLTOALL), PATH(IALLTOALL), PATH(ALLTOALL_IN_PLACE)},
    [RU_NEIGHBOR_ALLGATHER] = {MOVES, MOVES_LATER, 0},
    [RU_NEIGHBOR_ALLTOALL] = {MOVES, MOVES_LATER, 0},
    [RU_REDUCE] = {PATH(REDUCE), PATH(IREDUCE), PATH(ALLREDUCE_IN_PLACE)},
    [RU_ALLREDUCE] = {PATH(ALLREDUCE), PATH(IALLREDUCE), PATH(ALLREDUCE_IN_PLACE)},
    [RU_SCAN] = {PATH(SCAN), PATH(SCAN) | REDUCES_LATER, PATH(ALLREDUCE_IN_PLACE)},
    [RU_EXSCAN] = {PATH(SCAN), PATH(SCAN) | REDUCES_LATER, PATH(ALLREDUCE_IN_PLACE)},
    [RU_REDUCE_SCATTER] = {PATH(REDUCE_SCATTER), PATH(REDUCE_SCATTER) | REDUCES_LATER,
                           PATH(ALLREDUCE_IN_PLACE)},
    [RU_REDUCE_SCATTER_BLOCK] = {PATH(REDUCE_SCATTER_BLOCK),
                                 PATH(REDUCE_SCATTER_BLOCK) | REDUCES_LATER,
                                 PATH(ALLREDUCE_IN_PLACE)},
    [RU_REDUCE_LOCAL] = {RU_NEVER_TRIED, 0, 0},
    [RU_PACK] = {PATH(PACK), 0, 0},
    [RU_UNPACK] = {PATH(PACK), 0, 0},
    [RU_PACK_EXTERNAL] = {RU_NEVER_TRIED, 0, 0},
    [RU_UNPACK_EXTERNAL] = {RU_NEVER_TRIED, 0, 0},
    [RU_READ] = {RU_NEVER_TRIED, RU_NEVER_TRIED, 0},
    [RU_WRITE] = {RU_NEVER_TRIED, RU_NEVER_TRIED, 0},
    [RU_ONE_SIDED] = {RU_ONE_SIDED_PATHS, RU_ONE_SIDED_PATHS, 0},
    [RU_ONE_SIDED_ATOMIC] = {RU_NEVER_TRIED, RU_NEVER_TRIED, 0},
    [RU_OTHER_UNSTAGED] = {RU_NEVER_TRIED, RU_NEVER_TRIED, 0},
};

static bool is_in_place(const ru_buffer_parameters *given) {
  void *address = given->address;
  return address && ru_pointer_at(address) == MPI_IN_PLACE; // NOLINT(performance-no-int-to-ptr)
}

static bool is_among_neighbours(const ru_mpi_call *call) {
  return call->shape == RU_NEIGHBOR_ALLGATHER || call->shape == RU_NEIGHBOR_ALLTOALL;
}

/* ---- The paths that a call takes ---- */

/* Open MPI 5.0 crashes on a rank's message to itself from host to device memory, which staging the
 * send alone would make. So such a message goes direct only if the check has tried that. */
static unsigned paths_to_itself(const ru_mpi_call *call, ru_staging_plan plan) {
  if (plan.direct & PATH(MIXED_SELF))
    return 0;
  int rank = MPI_PROC_NULL;
  if (call->comm && *call->comm != MPI_COMM_NULL)
    PMPI_Comm_rank(*call->comm, &rank);
  bool is_to = call->shape != RU_RECEIVE && call->to == rank;
  bool is_from =
      call->receive.address && (!call->comm || call->from == MPI_ANY_SOURCE || call->from == rank);
  return is_to || is_from ? PATH(MIXED_SELF) : 0;
}

static unsigned paths_in_collective(const ru_mpi_call *call, ru_staging_plan plan) {
  unsigned in_place = is_in_place(&call->send) ? paths[call->shape].in_place : 0;
  int is_inter = 0;
  PMPI_Comm_test_inter(*call->comm, &is_inter);
  if (is_inter || (in_place && call->form != RU_BLOCKING))
    return RU_NEVER_TRIED;
  /* MPI has other code for a lone rank, which is like a message to oneself. */
  int size = 0;
  if (!((plan.direct_for_pool ? plan.direct_for_pool : plan.direct) & PATH(SELF)))
    PMPI_Comm_size(*call->comm, &size);
  bool is_irregular = call->shape == RU_ALLTOALL && call->receive.offsets; /* it has no trial */
  return in_place | (size == 1 ? PATH(SELF) : 0) | (is_irregular ? RU_P2P_PATHS : 0);
}

unsigned ru_paths_of_call(const ru_mpi_call *call, ru_staging_plan plan) {
  ru_call_shape shape = call->shape;
  unsigned own = call->form == RU_BLOCKING ? paths[shape].blocking : paths[shape].nonblocking;
  if (((plan.direct | plan.direct_for_pool) & own) != own)
    return own; /* it cannot go direct, so MPI need not be asked for the rest */
  if (shape <= RU_REPLACE)
    return own | paths_to_itself(call, plan);
  if (shape < RU_REDUCE_LOCAL && *call->comm != MPI_COMM_NULL && !is_among_neighbours(call))
    return own | paths_in_collective(call, plan);
  return own;
}

/* ---- Point-to-point ---- */

static void use_in_message(const ru_mpi_call *call, ru_call_use *use) {
  bool sends = call->shape != RU_RECEIVE && call->to != MPI_PROC_NULL;
  bool receives = call->receive.address && call->from != MPI_PROC_NULL;
  if (call->shape == RU_REPLACE) {
    use->receive.blocks = sends || receives;
    use->receive.access = (sends ? RU_IS_READ : 0) | (receives ? RU_IS_WRITTEN : 0);
  } else {
    use->send.blocks = sends;
    use->receive.blocks = receives;
  }
  /* MPICH 4.0 leaves the status of MPI_Isendrecv empty. So the buffer goes there and back whole. */
  use->goes_by_status = call->shape == RU_RECEIVE || call->form == RU_BLOCKING;
  if (!use->goes_by_status && receives)
    use->receive.access |= RU_IS_READ;
}

/* ---- Collectives ---- */

typedef struct group {
  int rank, size;
  int peers; /* the ranks that it exchanges with: the other group of an intercommunicator */
  bool is_root;
  bool is_member; /* in a call with a root: it sends to the root, or receives from it */
} group;

static group group_of(const ru_mpi_call *call) {
  group own = {0};
  int is_inter = 0;
  PMPI_Comm_test_inter(*call->comm, &is_inter);
  PMPI_Comm_rank(*call->comm, &own.rank);
  PMPI_Comm_size(*call->comm, &own.size);
  own.peers = own.size;
  if (is_inter)
    PMPI_Comm_remote_size(*call->comm, &own.peers);
  own.is_root = call->root == (is_inter ? MPI_ROOT : own.rank);
  own.is_member = call->root != MPI_ROOT && call->root != MPI_PROC_NULL;
  return own;
}

/* `all` is the root's buffer, and `one` that of each member. */
static void use_with_root(group own, ru_buffer_use *all, ru_buffer_use *one) {
  all->blocks = own.is_root ? own.peers : 0;
  one->blocks = own.is_member && !is_in_place(one->parameters);
  if (is_in_place(one->parameters))
    all->own_block = own.rank;
}

static void use_in_movement(const ru_mpi_call *call, group own, ru_call_use *use) {
  bool in_place = is_in_place(&call->send);
  switch (call->shape) {
  case RU_BCAST:
    use->receive.blocks = own.is_root || own.is_member;
    use->receive.access = own.is_root ? RU_IS_READ : RU_IS_WRITTEN;
    break;
  case RU_GATHER:
    use_with_root(own, &use->receive, &use->send);
    break;
  case RU_SCATTER:
    use_with_root(own, &use->send, &use->receive);
    break;
  case RU_ALLGATHER:
    use->send.blocks = !in_place;
    use->receive.blocks = own.peers;
    use->receive.own_block = in_place ? own.rank : -1;
    use->receive.own_access = RU_IS_READ;
    break;
  default:
    use->send.blocks = in_place ? 0 : own.peers;
    use->receive.blocks = own.peers;
    use->receive.access |= in_place ? RU_IS_READ : 0;
  }
}

static void use_in_reduction(const ru_mpi_call *call, group own, ru_call_use *use) {
  bool in_place = is_in_place(&call->send);
  bool has_root = call->shape == RU_REDUCE;
  use->send.blocks = !in_place && (!has_root || own.is_member);
  use->receive.blocks = !has_root || own.is_root;
  if (call->shape == RU_EXSCAN && own.rank == 0)
    use->receive.access = 0;
  if (call->shape == RU_REDUCE_SCATTER_BLOCK)
    use->send.count *= own.size;
  for (int rank = 0; call->shares && rank < own.size; rank++) {
    MPI_Count share = ru_number_at(call->shares, (size_t)call->count_width, rank);
    use->send.count += share;
    use->receive.count += rank == own.rank ? share : 0;
  }
  if (in_place) {
    use->receive.access |= RU_IS_READ;
    use->receive.written_count = use->receive.count;
    use->receive.count = use->send.count;
  }
}

static int count_neighbours(MPI_Comm comm, int *sources, int *destinations) {
  int topology = MPI_UNDEFINED;
  int other = 0;
  *sources = *destinations = 0;
  PMPI_Topo_test(comm, &topology);
  if (topology == MPI_DIST_GRAPH) {
    PMPI_Dist_graph_neighbors_count(comm, sources, destinations, &other);
  } else if (topology == MPI_CART) {
    PMPI_Cartdim_get(comm, &other);
    *sources = *destinations = 2 * other;
  } else if (topology == MPI_GRAPH) {
    PMPI_Comm_rank(comm, &other);
    PMPI_Graph_neighbors_count(comm, other, sources);
    *destinations = *sources;
  }
  return topology;
}

int *ru_list_neighbours(MPI_Comm comm, bool sources) {
  int in = 0;
  int out = 0;
  int topology = count_neighbours(comm, &in, &out);
  /* The list that is wanted, the other one, and the weights of both. */
  size_t room = (size_t)MAX(in, out) + 1;
  int *ranks = calloc(4 * room, sizeof *ranks);
  if (ranks && topology == MPI_DIST_GRAPH)
    PMPI_Dist_graph_neighbors(comm, in, ranks + (sources ? 0 : room), ranks + (2 * room), out,
                              ranks + (sources ? room : 0), ranks + (3 * room));
  for (int at = 0; ranks && topology == MPI_CART && at < in; at += 2)
    PMPI_Cart_shift(comm, at / 2, 1, &ranks[at], &ranks[at + 1]);
  return ranks;
}

static void use_among_neighbours(const ru_mpi_call *call, ru_call_use *use) {
  count_neighbours(*call->comm, &use->receive.blocks, &use->send.blocks);
  use->receive.is_by_neighbour = true;
  use->send.is_by_neighbour = call->shape == RU_NEIGHBOR_ALLTOALL;
  if (!use->send.is_by_neighbour)
    use->send.blocks = use->send.blocks > 0;
}

static void use_in_collective(const ru_mpi_call *call, ru_call_use *use) {
  if (is_among_neighbours(call))
    use_among_neighbours(call, use);
  else if (use->is_reduction)
    use_in_reduction(call, group_of(call), use);
  else
    use_in_movement(call, group_of(call), use);
}

/* ---- Packing ---- */

/* The packed buffer counts only from its position on, and only as far as this call can reach. */
static void use_in_packing(const ru_mpi_call *call, ru_call_use *use) {
  enum { HEADER_BYTES = 64, MOST_EXTERNAL_GROWTH = 4 };
  bool packs = call->shape == RU_PACK || call->shape == RU_PACK_EXTERNAL;
  ru_buffer_use *packed = packs ? &use->receive : &use->send;
  ru_buffer_use *data = packs ? &use->send : &use->receive;
  const void *position = ru_pointer_at(call->packed.position);
  MPI_Count size = 0;
  if (!position || ru_block_type(data, 0) == MPI_DATATYPE_NULL)
    return;
  PMPI_Type_size_x(ru_block_type(data, 0), &size);
  if (call->shape == RU_PACK_EXTERNAL || call->shape == RU_UNPACK_EXTERNAL)
    size *= MOST_EXTERNAL_GROWTH;
  int64_t start = ru_number_at(position, call->packed.width, 0);
  int64_t room = ru_number_at(call->packed.size, call->packed.width, 0) - start;
  packed->count = MIN(room, (size * data->count) + HEADER_BYTES);
  packed->blocks = data->blocks = start >= 0;
  if (call->shape == RU_UNPACK && room < size * data->count)
    data->access |= RU_IS_READ; /* MPICH then fills only the start, and reports no error */
}

/* Field by field, since building the struct elsewhere and copying it takes several times as long.
 */
static void set_unused(ru_buffer_use *use, const ru_mpi_call *call,
                       const ru_buffer_parameters *parameters, unsigned access) {
  use->parameters = parameters;
  use->count_width = call->count_width;
  use->blocks = 0;
  use->count = parameters->count;
  use->access = access;
  use->own_block = -1;
  use->own_access = 0;
  use->written_count = -1;
  use->is_by_neighbour = false;
}

void ru_find_use(const ru_mpi_call *call, ru_call_use *use) {
  ru_call_shape shape = call->shape;
  set_unused(&use->send, call, &call->send, RU_IS_READ);
  set_unused(&use->receive, call, &call->receive, RU_IS_WRITTEN);
  use->is_reduction = shape >= RU_REDUCE && shape <= RU_REDUCE_LOCAL;
  use->goes_by_status = false;
  if (call->comm && *call->comm == MPI_COMM_NULL)
    return; /* MPI will refuse the call */
  if (shape <= RU_REPLACE) {
    use_in_message(call, use);
  } else if (shape < RU_REDUCE_LOCAL && call->comm) {
    use_in_collective(call, use);
  } else if (call->packed.size) {
    use_in_packing(call, use);
  } else {
    /* A read may stop at the file's end, and not every MPI's status says so. So like the result of
     * a local reduction, its buffer goes there and back whole. */
    use->send.blocks = call->send.address != NULL;
    use->receive.blocks = call->receive.address != NULL;
    use->receive.access |= RU_IS_READ;
  }
}
