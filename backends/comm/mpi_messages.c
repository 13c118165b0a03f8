/* runup's own communicators, and its messages between ranks. */
#include "comm/mpi_comm.h"

#include "base/stack.h"
#include "base/system.h"
#include "base/text.h"

#include <string.h>

/* Calls MPI, unless an earlier call has failed. True if it succeeds. */
#define CALL(errors, function, ...)                                                                \
  (!(errors)->failure[0] &&                                                                        \
   ru_follow_abort_policy(errors, RU_MPI(function, (errors)->failure, __VA_ARGS__)))

static ru_comm wrap(MPI_Comm handle, ru_comm_errors *errors) {
  ru_comm comm = {.errors = errors};
  if (handle != MPI_COMM_NULL && CALL(errors, MPI_Comm_rank, handle, &comm.rank) &&
      CALL(errors, MPI_Comm_size, handle, &comm.size))
    comm.handle = RU_TO_INT(Comm, handle);
  /* After a failure the rank is alone, and has nothing to free. */
  return errors->failure[0] ? (ru_comm){RU_TO_INT(Comm, MPI_COMM_NULL), 0, 1, errors} : comm;
}

/* MPICH 4.0 takes 128 KiB of stack for a predefined reduction, and makes one for each new
 * communicator. So these calls go through ru_run_with_large_stack, with their arguments in here. */
typedef struct deep_call {
  ru_comm_errors *errors;
  MPI_Comm comm, made;
  int colour;
  void *values;
  int count;
  MPI_Datatype type;
  MPI_Op operation;
} deep_call;

/* A rank without runup may be in a blocking collective of its own on this communicator. That could
 * match a blocking MPI_Comm_dup and return its bytes as a result, but never a nonblocking call. */
static void duplicate(void *arguments) {
  deep_call *call = arguments;
  MPI_Request request = MPI_REQUEST_NULL;
  if (CALL(call->errors, MPI_Comm_idup, call->comm, &call->made, &request))
    ru_follow_abort_policy(call->errors,
                           ru_mpi_succeeded("MPI_Comm_idup",
                                            RU_NAME(MPI_Wait)(&request, MPI_STATUS_IGNORE),
                                            call->errors->failure));
}

static void split(void *arguments) {
  deep_call *call = arguments;
  (void)CALL(call->errors, MPI_Comm_split, call->comm, call->colour, 0, &call->made);
}

static void split_shared(void *arguments) {
  deep_call *call = arguments;
  (void)CALL(call->errors, MPI_Comm_split_type, call->comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL,
             &call->made);
}

static void reduce(void *arguments) {
  deep_call *call = arguments;
  (void)CALL(call->errors, MPI_Allreduce, MPI_IN_PLACE, call->values, call->count, call->type,
             call->operation, call->comm);
}

static MPI_Comm make_comm(void (*make)(void *arguments), MPI_Comm parent, int colour,
                          ru_comm_errors *errors) {
  deep_call call = {errors, parent, MPI_COMM_NULL, .colour = colour};
  ru_run_with_large_stack(make, &call);
  return call.made;
}

ru_comm ru_comm_open(const int *parent, ru_abort_policy policy, ru_comm_errors *errors,
                     int *world_size) {
  MPI_Comm original = parent ? RU_FROM_INT(Comm, *parent) : MPI_COMM_WORLD;
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  *errors = (ru_comm_errors){.abort_policy = policy, .job_handle = RU_TO_INT(Comm, original)};
  MPI_Comm copy = make_comm(duplicate, original, 0, errors);
  if (!errors->failure[0])
    errors->job_handle = RU_TO_INT(Comm, copy);
  (void)(CALL(errors, MPI_Comm_get_errhandler, copy, &handler) &&
         CALL(errors, MPI_Comm_set_errhandler, copy, MPI_ERRORS_RETURN));
  errors->parent_error_handler = RU_TO_INT(Errhandler, handler);
  ru_comm job = wrap(copy, errors);
  *world_size = 1;
  ru_follow_abort_policy(errors,
                         RU_MPI(MPI_Comm_size, errors->failure, MPI_COMM_WORLD, world_size));
  return job;
}

void ru_comm_close(ru_comm *job) {
  if (job->size > 0 && ru_comm_state_now() == RU_COMM_RUNNING) {
    MPI_Errhandler handler = RU_FROM_INT(Errhandler, job->errors->parent_error_handler);
    if (handler != MPI_ERRHANDLER_NULL)
      RU_NAME(MPI_Errhandler_free)(&handler);
  }
  ru_comm_free(job);
}

ru_comm ru_comm_split(ru_comm comm, int colour) {
  return wrap(make_comm(split, ru_mpi_comm(comm), colour < 0 ? MPI_UNDEFINED : colour, comm.errors),
              comm.errors);
}

ru_comm ru_comm_split_shared(ru_comm comm) {
  return wrap(make_comm(split_shared, ru_mpi_comm(comm), 0, comm.errors), comm.errors);
}

static MPI_Comm final_ranks;

static int enter_final_barrier(MPI_Comm self, int key, void *value, void *unused) {
  (void)self, (void)key, (void)value, (void)unused;
  RU_NAME(MPI_Barrier)(final_ranks);
  return RU_NAME(MPI_Comm_free)(&final_ranks);
}

void ru_comm_add_final_barrier(ru_comm comm) {
  int key = MPI_KEYVAL_INVALID;
  final_ranks = make_comm(split, ru_mpi_comm(comm), 0, comm.errors);
  (void)(CALL(comm.errors, MPI_Comm_create_keyval, MPI_COMM_NULL_COPY_FN, enter_final_barrier, &key,
              NULL) &&
         CALL(comm.errors, MPI_Comm_set_attr, MPI_COMM_SELF, key, NULL) &&
         CALL(comm.errors, MPI_Comm_free_keyval, &key));
}

void ru_comm_free(ru_comm *comm) {
  if (comm->size > 0 && ru_comm_state_now() == RU_COMM_RUNNING) {
    MPI_Comm handle = ru_mpi_comm(*comm);
    if (handle != MPI_COMM_NULL)
      RU_NAME(MPI_Comm_free)(&handle);
  }
  *comm = (ru_comm){0};
}

void ru_comm_restore_handler(ru_comm comm) {
  (void)CALL(comm.errors, MPI_Comm_set_errhandler, ru_mpi_comm(comm),
             RU_FROM_INT(Errhandler, comm.errors->parent_error_handler));
}

void ru_comm_reduce(ru_comm comm, void *values, size_t bytes, ru_reduction reduction) {
  const struct {
    MPI_Datatype type;
    MPI_Op operation;
    size_t size;
  } kinds[] = {[RU_MAX_INT] = {MPI_INT, MPI_MAX, sizeof(int)},
               [RU_AND_BYTES] = {MPI_UNSIGNED_CHAR, MPI_BAND, 1},
               [RU_OR_BYTES] = {MPI_UNSIGNED_CHAR, MPI_BOR, 1}};
  if (comm.size > 1)
    ru_run_with_large_stack(reduce, &(deep_call){comm.errors, ru_mpi_comm(comm), .values = values,
                                                 .count = (int)(bytes / kinds[reduction].size),
                                                 .type = kinds[reduction].type,
                                                 .operation = kinds[reduction].operation});
}

/* These are static because MPI passes no context to the function of a reduction. */
static ru_merge_fn current_merge;
static size_t current_record_bytes;

static void apply_merge(void *lower, void *higher, int *count, MPI_Datatype *type) {
  (void)type;
  size_t bytes = current_record_bytes;
  for (size_t at = 0; at < (size_t)*count * bytes; at += bytes)
    current_merge((char *)lower + at, (char *)higher + at, bytes);
}

void ru_comm_merge(ru_comm comm, void *record, size_t bytes, ru_merge_fn merge) {
  if (comm.size <= 1)
    return;
  /* One element of a type of its own, so that MPI cannot cut a record in two. */
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Op operation = MPI_OP_NULL;
  current_merge = merge;
  current_record_bytes = bytes;
  (void)(CALL(comm.errors, MPI_Type_contiguous, (int)bytes, MPI_CHAR, &type) &&
         CALL(comm.errors, MPI_Type_commit, &type) &&
         CALL(comm.errors, MPI_Op_create, apply_merge, 0, &operation) &&
         CALL(comm.errors, MPI_Allreduce, MPI_IN_PLACE, record, 1, type, operation,
              ru_mpi_comm(comm)));
  if (operation != MPI_OP_NULL)
    RU_NAME(MPI_Op_free)(&operation);
  if (type != MPI_DATATYPE_NULL)
    RU_NAME(MPI_Type_free)(&type);
}

void ru_comm_broadcast(ru_comm comm, int root, void *record, size_t bytes) {
  (void)(comm.size > 1 &&
         CALL(comm.errors, MPI_Bcast, record, (int)bytes, MPI_CHAR, root, ru_mpi_comm(comm)));
}

static void copy_to_all(ru_comm comm, const void *record, void *all, size_t bytes) {
  for (int rank = 0; rank < comm.size; rank++)
    memcpy((char *)all + (size_t)rank * bytes, record, bytes);
}

void ru_comm_gather(ru_comm comm, const void *record, void *all_at_rank_0, size_t bytes) {
  bool gathered = comm.size > 1 && CALL(comm.errors, MPI_Gather, record, (int)bytes, MPI_CHAR,
                                        all_at_rank_0, (int)bytes, MPI_CHAR, 0, ru_mpi_comm(comm));
  if (!gathered && comm.rank == 0)
    copy_to_all(comm, record, all_at_rank_0, bytes);
}

void ru_comm_allgather(ru_comm comm, const void *record, void *all, size_t bytes) {
  if (comm.size == 1 || !CALL(comm.errors, MPI_Allgather, record, (int)bytes, MPI_CHAR, all,
                              (int)bytes, MPI_CHAR, ru_mpi_comm(comm)))
    copy_to_all(comm, record, all, bytes);
}

void ru_comm_shift(ru_comm comm, int distance, const int *sent, int sent_count, int *received,
                   int received_count) {
  int ahead = (comm.rank + comm.size + distance) % comm.size;
  int behind = (comm.rank + comm.size - distance) % comm.size;
  if (!CALL(comm.errors, MPI_Sendrecv, sent, sent_count, MPI_INT, ahead, 0, received,
            received_count, MPI_INT, behind, 0, ru_mpi_comm(comm), MPI_STATUS_IGNORE))
    for (int i = 0; i < received_count; i++)
      received[i] = sent[i % sent_count];
}

/* The check's transfers have the tags below these. */
enum { FORWARDS = RU_MAX_MESSAGES, BACKWARDS, RECORD };

void ru_comm_pass(ru_link link, const void *sent, void *received, size_t bytes) {
  if (!CALL(link.comm.errors, MPI_Sendrecv, sent, (int)bytes, MPI_CHAR, link.to, RECORD, received,
            (int)bytes, MPI_CHAR, link.from, RECORD, ru_mpi_comm(link.comm), MPI_STATUS_IGNORE))
    memcpy(received, sent, bytes);
}

bool ru_comm_await_peers(ru_link link, double seconds) {
  MPI_Comm comm = ru_mpi_comm(link.comm);
  ru_comm_errors *errors = link.comm.errors;
  MPI_Request requests[4];
  if (!(CALL(errors, MPI_Irecv, NULL, 0, MPI_CHAR, link.from, FORWARDS, comm, &requests[0]) &&
        CALL(errors, MPI_Irecv, NULL, 0, MPI_CHAR, link.to, BACKWARDS, comm, &requests[1]) &&
        CALL(errors, MPI_Isend, NULL, 0, MPI_CHAR, link.to, FORWARDS, comm, &requests[2]) &&
        CALL(errors, MPI_Isend, NULL, 0, MPI_CHAR, link.from, BACKWARDS, comm, &requests[3])))
    return false;
  double deadline = ru_now() + seconds;
  bool all_done = true;
  for (int i = 0; i < RU_COUNT(requests); i++) {
    int done = 0;
    while (CALL(errors, MPI_Test, &requests[i], &done, MPI_STATUS_IGNORE) && !done &&
           ru_now() < deadline)
      continue;
    /* A freed request still takes the message that it was posted for. */
    if (!done && requests[i] != MPI_REQUEST_NULL)
      (void)RU_NAME(MPI_Request_free)(&requests[i]);
    all_done = all_done && done;
  }
  return all_done;
}
