/* The MPI calls that the device-buffer check puts to the test. */
#include "comm/mpi_comm.h"

#include "base/stack.h"

#include <stdlib.h>

bool ru_comm_exchange(ru_link link, const ru_message *messages, int count,
                      char error[RU_COMM_ERROR_SIZE]) {
  MPI_Comm comm = ru_mpi_comm(link.comm);
  MPI_Request receives[RU_MAX_MESSAGES];
  MPI_Request sends[RU_MAX_MESSAGES];
  void *fallbacks[RU_MAX_MESSAGES] = {NULL};
  error[0] = '\0';
  for (int tag = 0; tag < count; tag++) {
    int bytes = (int)messages[tag].bytes;
    if (RU_MPI(MPI_Irecv, error, messages[tag].receive, bytes, MPI_BYTE, link.from, tag, comm,
               &receives[tag]))
      continue;
    fallbacks[tag] = malloc(messages[tag].bytes);
    if (!fallbacks[tag] || !RU_MPI(MPI_Irecv, error, fallbacks[tag], bytes, MPI_BYTE, link.from,
                                   tag, comm, &receives[tag]))
      receives[tag] = MPI_REQUEST_NULL;
  }
  for (int tag = 0; tag < count; tag++)
    if (!RU_MPI(MPI_Isend, error, messages[tag].send, (int)messages[tag].bytes, MPI_BYTE, link.to,
                tag, comm, &sends[tag]) &&
        !RU_MPI(MPI_Isend, error, "", 0, MPI_BYTE, link.to, tag, comm, &sends[tag]))
      sends[tag] = MPI_REQUEST_NULL;
  for (int tag = 0; tag < count; tag++) {
    (void)RU_MPI(MPI_Wait, error, &receives[tag], MPI_STATUS_IGNORE);
    (void)RU_MPI(MPI_Wait, error, &sends[tag], MPI_STATUS_IGNORE);
    free(fallbacks[tag]);
  }
  return !error[0];
}

static bool start_collective(runup_operation operation, ru_comm ranks, ru_message message,
                             MPI_Request *request, char *error) {
  MPI_Comm comm = ru_mpi_comm(ranks);
  int words = (int)(message.bytes / sizeof(unsigned));
  void *broadcast = ranks.rank == 0 ? (void *)message.send : message.receive;
  switch (operation) {
  case RUNUP_OP_ALLREDUCE:
    return RU_MPI(MPI_Allreduce, error, message.send, message.receive, words, MPI_UNSIGNED, MPI_SUM,
                  comm);
  case RUNUP_OP_BCAST:
    return RU_MPI(MPI_Bcast, error, broadcast, words, MPI_UNSIGNED, 0, comm);
  case RUNUP_OP_ALLTOALL:
    return RU_MPI(MPI_Alltoall, error, message.send, words / ranks.size, MPI_UNSIGNED,
                  message.receive, words / ranks.size, MPI_UNSIGNED, comm);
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

/* A rank whose nonblocking call is refused posts it again on host memory. Otherwise its next one
 * would match this one on the other ranks, with another size. */
static bool run_collective(runup_operation operation, ru_comm ranks, ru_message message,
                           char *error) {
  MPI_Request request = MPI_REQUEST_NULL;
  char *host_memory = NULL;
  bool nonblocking = operation == RUNUP_OP_IALLREDUCE || operation == RUNUP_OP_IREDUCE ||
                     operation == RUNUP_OP_IBCAST;
  if (!start_collective(operation, ranks, message, &request, error)) {
    host_memory = nonblocking ? calloc(2, message.bytes) : NULL;
    if (!host_memory ||
        !start_collective(operation, ranks,
                          (ru_message){host_memory, host_memory + message.bytes, message.bytes},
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
  runup_operation operation;
  ru_link link;
  ru_message message;
  void (*arrived)(void *context);
  void *context;
  char *error;
} transfer;

static void run_transfer(void *arguments) {
  const transfer *wanted = arguments;
  runup_operation operation = wanted->operation;
  if (operation == RUNUP_OP_PUT || operation == RUNUP_OP_GET)
    run_one_sided(operation == RUNUP_OP_PUT, wanted->link, wanted->message, wanted->arrived,
                  wanted->context, wanted->error);
  else if (operation == RUNUP_OP_P2P
               ? ru_comm_exchange(wanted->link, &wanted->message, 1, wanted->error)
               : run_collective(operation, wanted->link.comm, wanted->message, wanted->error))
    wanted->arrived(wanted->context);
}

bool ru_comm_transfer(runup_operation operation, ru_link link, ru_message message,
                      void (*arrived)(void *context), void *context,
                      char error[RU_COMM_ERROR_SIZE]) {
  error[0] = '\0';
  ru_run_with_large_stack(run_transfer,
                          &(transfer){operation, link, message, arrived, context, error});
  return !error[0];
}
