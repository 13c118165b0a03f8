/* The MPI calls that the device-buffer check puts to the test. */
#include "comm/mpi_comm.h"

#include "base/stack.h"
#include "base/system.h"
#include "base/text.h"

#include <stdlib.h>

/* A message has its bytes, or else one element of a derived type. */
static bool exchange(ru_link link, const ru_message *messages, int count, MPI_Datatype type,
                     char *error) {
  MPI_Comm comm = ru_mpi_comm(link.comm);
  MPI_Request receives[RU_MAX_MESSAGES];
  MPI_Request sends[RU_MAX_MESSAGES];
  void *fallbacks[RU_MAX_MESSAGES] = {NULL};
  for (int tag = 0; tag < count; tag++) {
    int elements = type == MPI_BYTE ? (int)messages[tag].bytes : 1;
    if (RU_MPI(MPI_Irecv, error, messages[tag].receive, elements, type, link.from, tag, comm,
               &receives[tag]))
      continue;
    fallbacks[tag] = malloc(messages[tag].bytes);
    if (!fallbacks[tag] || !RU_MPI(MPI_Irecv, error, fallbacks[tag], elements, type, link.from, tag,
                                   comm, &receives[tag]))
      receives[tag] = MPI_REQUEST_NULL;
  }
  for (int tag = 0; tag < count; tag++) {
    int elements = type == MPI_BYTE ? (int)messages[tag].bytes : 1;
    if (!RU_MPI(MPI_Isend, error, messages[tag].send, elements, type, link.to, tag, comm,
                &sends[tag]) &&
        !RU_MPI(MPI_Isend, error, "", 0, MPI_BYTE, link.to, tag, comm, &sends[tag]))
      sends[tag] = MPI_REQUEST_NULL;
  }
  for (int tag = 0; tag < count; tag++) {
    (void)RU_MPI(MPI_Wait, error, &receives[tag], MPI_STATUS_IGNORE);
    (void)RU_MPI(MPI_Wait, error, &sends[tag], MPI_STATUS_IGNORE);
    free(fallbacks[tag]);
  }
  return !error[0];
}

bool ru_comm_exchange(ru_link link, const ru_message *messages, int count,
                      char error[RU_COMM_ERROR_SIZE]) {
  error[0] = '\0';
  return exchange(link, messages, count, MPI_BYTE, error);
}

/* Both ends use the same order, so the bytes arrive as those of a plain message do. */
static bool exchange_in_pieces(ru_link link, ru_message message, char *error) {
  int places[] = {0, 2, 4, 6, 1, 3, 5, 7};
  int piece_bytes = (int)message.bytes / RU_COUNT(places);
  for (int i = 0; i < RU_COUNT(places); i++)
    places[i] *= piece_bytes;
  MPI_Datatype type = MPI_DATATYPE_NULL;
  bool made = RU_MPI(MPI_Type_create_indexed_block, error, RU_COUNT(places), piece_bytes, places,
                     MPI_BYTE, &type);
  /* The peers get a message even if the type could not be had. */
  exchange(link, &message, 1, made && RU_MPI(MPI_Type_commit, error, &type) ? type : MPI_BYTE,
           error);
  if (made)
    (void)RU_MPI(MPI_Type_free, error, &type);
  return !error[0];
}

static bool exchange_through_host(ru_link link, ru_message message, char *error) {
  char *on_host = calloc(1, message.bytes);
  (void)(ru_mpi_succeeded("calloc", on_host ? MPI_SUCCESS : MPI_ERR_NO_MEM, error) &&
         exchange(link, &(ru_message){message.send, on_host, message.bytes}, 1, MPI_BYTE, error) &&
         exchange(link, &(ru_message){on_host, message.receive, message.bytes}, 1, MPI_BYTE,
                  error));
  free(on_host);
  return !error[0];
}

/* A quarter is packed within the device, a quarter is unpacked within it, and the rest goes by way
 * of a packed buffer on the host, as a buffered send does. */
static bool copy_by_packing(MPI_Comm comm, ru_message message, char *error) {
  const char *from = message.send;
  char *to = message.receive;
  int quarter = (int)message.bytes / 4;
  int half = 2 * quarter;
  int positions[4] = {0};
  char *on_host = malloc((size_t)half);
  (void)(ru_mpi_succeeded("malloc", on_host ? MPI_SUCCESS : MPI_ERR_NO_MEM, error) &&
         RU_MPI(MPI_Pack, error, from, quarter, MPI_BYTE, to, quarter, &positions[0], comm) &&
         RU_MPI(MPI_Unpack, error, from + quarter, quarter, &positions[1], to + quarter, quarter,
                MPI_BYTE, comm) &&
         RU_MPI(MPI_Pack, error, from + half, half, MPI_BYTE, on_host, half, &positions[2], comm) &&
         RU_MPI(MPI_Unpack, error, on_host, half, &positions[3], to + half, half, MPI_BYTE, comm));
  free(on_host);
  return !error[0];
}

static bool reduce_and_scatter(ru_comm ranks, ru_message message, int share, char *error) {
  int shares[RU_MOST_BOUNDED_RANKS];
  for (int rank = 0; rank < RU_COUNT(shares); rank++)
    shares[rank] = share;
  return RU_MPI(MPI_Reduce_scatter, error, message.send, message.receive, shares, MPI_UNSIGNED,
                MPI_SUM, ru_mpi_comm(ranks));
}

static bool start_collective(ru_operation operation, ru_comm ranks, ru_message message,
                             MPI_Request *request, char *error) {
  MPI_Comm comm = ru_mpi_comm(ranks);
  int words = (int)(message.bytes / sizeof(unsigned));
  int share = words / ranks.size;
  const void *send = message.send == message.receive
                         ? MPI_IN_PLACE
                         : message.send; // NOLINT(performance-no-int-to-ptr)
  void *broadcast = ranks.rank == 0 ? (void *)message.send : message.receive;
  switch (operation) {
  case RUNUP_OP_ALLREDUCE:
  case RU_OP_ALLREDUCE_IN_PLACE:
    return RU_MPI(MPI_Allreduce, error, send, message.receive, words, MPI_UNSIGNED, MPI_SUM, comm);
  case RUNUP_OP_BCAST:
    return RU_MPI(MPI_Bcast, error, broadcast, words, MPI_UNSIGNED, 0, comm);
  case RUNUP_OP_ALLTOALL:
  case RU_OP_ALLTOALL_IN_PLACE:
    return RU_MPI(MPI_Alltoall, error, send, share, MPI_UNSIGNED, message.receive, share,
                  MPI_UNSIGNED, comm);
  case RU_OP_REDUCE:
    return RU_MPI(MPI_Reduce, error, send, message.receive, words, MPI_UNSIGNED, MPI_SUM, 0, comm);
  case RU_OP_SCAN:
    return RU_MPI(MPI_Scan, error, send, message.receive, words, MPI_UNSIGNED, MPI_SUM, comm);
  case RU_OP_REDUCE_SCATTER:
    return reduce_and_scatter(ranks, message, share, error);
  case RU_OP_REDUCE_SCATTER_BLOCK:
    return RU_MPI(MPI_Reduce_scatter_block, error, send, message.receive, share, MPI_UNSIGNED,
                  MPI_SUM, comm);
  case RU_OP_IALLTOALL:
    return RU_MPI(MPI_Ialltoall, error, send, share, MPI_UNSIGNED, message.receive, share,
                  MPI_UNSIGNED, comm, request);
  case RUNUP_OP_IALLREDUCE:
    return RU_MPI(MPI_Iallreduce, error, message.send, message.receive, words, MPI_UNSIGNED,
                  MPI_SUM, comm, request);
  case RUNUP_OP_IREDUCE:
    return RU_MPI(MPI_Ireduce, error, message.send, message.receive, words, MPI_UNSIGNED, MPI_SUM,
                  0, comm, request);
  default:
    return RU_MPI(MPI_Ibcast, error, broadcast, words, MPI_UNSIGNED, 0, comm, request);
  }
}

static bool finishes_within(MPI_Request *request, double seconds, char *error) {
  int done = 0;
  for (double deadline = ru_now() + seconds; !done && ru_now() < deadline;)
    done = !RU_MPI(MPI_Test, error, request, &done, MPI_STATUS_IGNORE) || done;
  return done;
}

/* A rank whose call is refused makes it again on host memory, since the others are waiting in it.
 * But a blocking call may fail after it has done its part. A barrier behind it shows that: it ends
 * only if the others have left the call. */
static bool run_collective(ru_operation operation, ru_comm ranks, ru_message message, char *error) {
  MPI_Request request = MPI_REQUEST_NULL;
  char *host_memory = NULL;
  bool nonblocking = operation == RUNUP_OP_IALLREDUCE || operation == RUNUP_OP_IREDUCE ||
                     operation == RUNUP_OP_IBCAST || operation == RU_OP_IALLTOALL;
  bool has_failed = !start_collective(operation, ranks, message, &request, error);
  if (nonblocking ? has_failed : !RU_MPI(MPI_Ibarrier, error, ru_mpi_comm(ranks), &request))
    request = MPI_REQUEST_NULL;
  if (has_failed &&
      (nonblocking || !finishes_within(&request, ranks.errors->abort_policy.seconds, error))) {
    host_memory = calloc(2, message.bytes);
    bool is_in_place = message.send == message.receive;
    if (!host_memory ||
        !start_collective(operation, ranks,
                          (ru_message){host_memory, host_memory + (is_in_place ? 0 : message.bytes),
                                       message.bytes},
                          &request, error))
      request = MPI_REQUEST_NULL;
  }
  if (request != MPI_REQUEST_NULL)
    (void)RU_MPI(MPI_Wait, error, &request, MPI_STATUS_IGNORE);
  free(host_memory);
  return !error[0];
}

/* Every rank makes every synchronising call, whatever failed before it. */
static void put_between_fences(ru_link link, ru_message message, MPI_Win window, char *error) {
  int bytes = (int)message.bytes;
  (void)RU_MPI(MPI_Win_fence, error, 0, window);
  (void)RU_MPI(MPI_Put, error, message.send, bytes, MPI_BYTE, link.to, 0, bytes, MPI_BYTE, window);
  (void)RU_MPI(MPI_Win_fence, error, 0, window);
}

static bool run_one_sided(bool put, ru_link link, ru_message message, void (*arrived)(void *),
                          void *context, char *error) {
  MPI_Comm comm = ru_mpi_comm(link.comm);
  MPI_Win window = MPI_WIN_NULL;
  int bytes = (int)message.bytes;
  int made = RU_MPI(MPI_Win_create, error, put ? message.receive : (void *)message.send, bytes, 1,
                    MPI_INFO_NULL, comm, &window) &&
             RU_MPI(MPI_Win_set_errhandler, error, window, MPI_ERRORS_RETURN);
  /* A window that some rank lacks can be neither used nor freed. */
  if (!RU_MPI(MPI_Allreduce, error, MPI_IN_PLACE, &made, 1, MPI_INT, MPI_MIN, comm) || !made)
    return ru_mpi_succeeded("MPI_Win_create on another rank", MPI_ERR_WIN, error);

  bool locked = !put && RU_MPI(MPI_Win_lock_all, error, 0, window);
  if (put)
    put_between_fences(link, message, window, error);
  else if (locked && RU_MPI(MPI_Get, error, message.receive, bytes, MPI_BYTE, link.from, 0, bytes,
                            MPI_BYTE, window))
    (void)RU_MPI(MPI_Win_flush_local, error, link.from, window);
  if (!error[0])
    arrived(context); /* before the unlock, which would hide a flush that returns too soon */
  if (locked)
    (void)RU_MPI(MPI_Win_unlock_all, error, window);
  (void)RU_MPI(MPI_Win_free, error, &window);
  return !error[0];
}

typedef struct transfer {
  ru_operation operation;
  ru_link link;
  ru_message message;
  void (*arrived)(void *context);
  void *context;
  char *error;
} transfer;

static bool run_two_sided(ru_operation operation, ru_link link, ru_message message, char *error) {
  switch (operation) {
  case RUNUP_OP_P2P:
  case RU_OP_TO_DEVICE:
  case RU_OP_TO_HOST:
    return exchange(link, &message, 1, MPI_BYTE, error);
  case RU_OP_DERIVED_TYPE:
    return exchange_in_pieces(link, message, error);
  case RU_OP_MIXED:
    return exchange_through_host(link, message, error);
  case RU_OP_PACK:
    return copy_by_packing(ru_mpi_comm(link.comm), message, error);
  default:
    return run_collective(operation, link.comm, message, error);
  }
}

static void run_transfer(void *arguments) {
  const transfer *wanted = arguments;
  ru_operation operation = wanted->operation;
  if (operation == RUNUP_OP_PUT || operation == RUNUP_OP_GET)
    run_one_sided(operation == RUNUP_OP_PUT, wanted->link, wanted->message, wanted->arrived,
                  wanted->context, wanted->error);
  else if (run_two_sided(operation, wanted->link, wanted->message, wanted->error))
    wanted->arrived(wanted->context);
}

bool ru_comm_transfer(ru_operation operation, ru_link link, ru_message message,
                      void (*arrived)(void *context), void *context,
                      char error[RU_COMM_ERROR_SIZE]) {
  error[0] = '\0';
  ru_run_with_large_stack(run_transfer,
                          &(transfer){operation, link, message, arrived, context, error});
  return !error[0];
}
