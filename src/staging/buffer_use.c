#include "staging/buffer_use.h"

#include "staging/datatypes/type_contents.h"

#include <stdlib.h>
#include <sys/param.h>

static void keep_predefined_type(ru_buffer_use *use) {
  use->keeps_type = use->blocks > 0 && ru_block_type(use, 0) != MPI_DATATYPE_NULL &&
                    ru_type_is_predefined(ru_block_type(use, 0));
}

static void use_in_message(const ru_buffer_call *call, ru_buffer_use *send,
                           ru_buffer_use *receive) {
  bool has_send = call->send.address || call->kind->replaces;
  bool sends = has_send && call->to != MPI_PROC_NULL;
  bool receives = call->receive.address && call->from != MPI_PROC_NULL;
  send->blocks = sends && !call->kind->replaces;
  receive->blocks = receives || (sends && call->kind->replaces);
  receive->access =
      (sends && call->kind->replaces ? RU_IS_READ : 0) | (receives ? RU_IS_WRITTEN : 0);
  receive->length = RU_LENGTH_FROM_STATUS;
  if (!has_send || !call->receive.address || call->form == RU_BLOCKING)
    return;
  /* MPICH 4.0 leaves the status of MPI_Isendrecv empty. It also frees a derived type too early,
   * such as the one that staging makes for a pair like MPI_SHORT_INT. */
  ru_allow_short_blocks(receive);
  keep_predefined_type(send);
  keep_predefined_type(receive);
}

/* ---- Collectives ---- */

typedef struct group {
  int rank, size;
  int peers; /* the ranks that it exchanges with: the other group of an intercommunicator */
  bool is_root;
  bool is_member; /* in a call with a root: it sends to the root, or receives from it */
} group;

static group group_of(const ru_buffer_call *call) {
  group own = {0};
  int is_inter = 0;
  // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): every collective has a communicator
  PMPI_Comm_test_inter(*call->on.comm, &is_inter);
  PMPI_Comm_rank(*call->on.comm, &own.rank);
  PMPI_Comm_size(*call->on.comm, &own.size);
  own.peers = own.size;
  if (is_inter)
    PMPI_Comm_remote_size(*call->on.comm, &own.peers);
  own.is_root = call->root == (is_inter ? MPI_ROOT : own.rank);
  own.is_member = call->root != MPI_ROOT && call->root != MPI_PROC_NULL;
  return own;
}

/* `all` is the root's buffer, and `one` that of each member. */
static void use_with_root(group own, ru_buffer_use *all, ru_buffer_use *one) {
  all->blocks = own.is_root ? own.peers : 0;
  one->blocks = own.is_member && !ru_is_in_place(one->parameters);
  if (ru_is_in_place(one->parameters))
    all->own_block = own.rank;
}

static void use_in_movement(const ru_buffer_call *call, ru_buffer_use *send,
                            ru_buffer_use *receive) {
  group own = group_of(call);
  bool in_place = ru_is_in_place(&call->send);
  switch (call->kind->family) {
  case RU_BROADCAST:
    receive->blocks = own.is_root || own.is_member;
    receive->access = own.is_root ? RU_IS_READ : RU_IS_WRITTEN;
    break;
  case RU_GATHER:
    use_with_root(own, receive, send);
    if (call->receive.counts) /* every MPI lets MPI_Gatherv allow more than a rank sends */
      ru_allow_short_blocks(receive);
    break;
  case RU_SCATTER:
    use_with_root(own, send, receive);
    break;
  case RU_ALLGATHER:
    send->blocks = !in_place;
    receive->blocks = own.peers;
    receive->own_block = in_place ? own.rank : -1;
    receive->own_access = RU_IS_READ;
    break;
  default:
    send->blocks = in_place ? 0 : own.peers;
    receive->blocks = own.peers;
    receive->access |= in_place ? RU_IS_READ : 0;
  }
}

static void use_in_reduction(const ru_buffer_call *call, ru_buffer_use *send,
                             ru_buffer_use *receive) {
  group own = group_of(call);
  ru_call_family family = call->kind->family;
  bool in_place = ru_is_in_place(&call->send);
  send->blocks = !in_place && (family != RU_REDUCE || own.is_member);
  receive->blocks = family != RU_REDUCE || own.is_root;
  if (family == RU_EXSCAN && own.rank == 0)
    receive->access = 0;
  if (family == RU_REDUCE_SCATTER)
    send->count *= own.size;
  for (int rank = 0; call->shares && rank < own.size; rank++) {
    MPI_Count share = ru_number_at(call->shares, (size_t)call->count_width, rank);
    send->count += share;
    receive->count += rank == own.rank ? share : 0;
  }
  if (in_place) {
    receive->access |= RU_IS_READ;
    receive->written_count = receive->count;
    receive->count = send->count;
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

int *ru_list_neighbours(const ru_buffer_call *call, const ru_buffer_use *use) {
  MPI_Comm comm = *call->on.comm;
  bool sources = use->parameters == &call->receive;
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

static void use_among_neighbours(const ru_buffer_call *call, ru_buffer_use *send,
                                 ru_buffer_use *receive) {
  // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): every collective has a communicator
  count_neighbours(*call->on.comm, &receive->blocks, &send->blocks);
  receive->is_by_neighbour = true;
  send->is_by_neighbour = call->kind->family == RU_NEIGHBOR_ALLTOALL;
  if (!send->is_by_neighbour)
    send->blocks = send->blocks > 0;
}

/* ---- The rest ---- */

/* The packed buffer counts only from its position on, and only as far as this call can reach. */
static void use_in_packing(const ru_buffer_call *call, ru_buffer_use *packed, ru_buffer_use *data) {
  enum { HEADER_BYTES = 64, MOST_EXTERNAL_GROWTH = 4 };
  const void *position = ru_pointer_at(call->packed.position);
  MPI_Count size = 0;
  if (!position || ru_block_type(data, 0) == MPI_DATATYPE_NULL)
    return;
  PMPI_Type_size_x(ru_block_type(data, 0), &size);
  size *= data->count;
  packed->is_packed = true;
  packed->start = ru_number_at(position, call->packed.width, 0);
  int64_t room = ru_number_at(call->packed.size, call->packed.width, 0) - packed->start;
  packed->count =
      MIN(room, (size * (call->kind->is_external ? MOST_EXTERNAL_GROWTH : 1)) + HEADER_BYTES);
  packed->data_bytes = MAX(MIN(room, size), 0);
  packed->blocks = data->blocks = packed->start >= 0;
  if (room < size &&
      data->access == RU_IS_WRITTEN) /* MPICH then unpacks the start, with no error */
    ru_allow_short_blocks(data);
}

static void set_unused(ru_buffer_use *use, const ru_buffer_call *call,
                       const ru_buffer_parameters *parameters, unsigned access) {
  *use = (ru_buffer_use){
      parameters,      call->count_width,   .count = parameters->count,       .access = access,
      .own_block = -1, .written_count = -1, .keeps_type = call->kind->reduces};
}

void ru_find_use(const ru_buffer_call *call, ru_buffer_use *send, ru_buffer_use *receive) {
  ru_call_family family = call->kind->family;
  set_unused(send, call, &call->send, RU_IS_READ);
  set_unused(receive, call, &call->receive, RU_IS_WRITTEN);
  if (call->on.comm && *call->on.comm == MPI_COMM_NULL)
    return; /* MPI will refuse the call */
  if (family == RU_MESSAGE) {
    use_in_message(call, send, receive);
  } else if (family == RU_NEIGHBOR_ALLGATHER || family == RU_NEIGHBOR_ALLTOALL) {
    use_among_neighbours(call, send, receive);
  } else if (call->kind->is_collective) {
    (call->kind->reduces ? use_in_reduction : use_in_movement)(call, send, receive);
  } else if (family == RU_PACK || family == RU_UNPACK) {
    use_in_packing(call, family == RU_PACK ? receive : send, family == RU_PACK ? send : receive);
  } else {
    send->blocks = call->send.address != NULL;
    receive->blocks = call->receive.address != NULL;
    receive->access = family == RU_ATTACH ? 0 : RU_IS_READ | RU_IS_WRITTEN;
    if (family == RU_FILE) /* a read may stop at the file's end, and not every status says so */
      ru_allow_short_blocks(receive);
  }
}
