/* MPI's life cycle, and runup's own messages between ranks. */
#include "comm/mpi_comm.h"

#include "base/system.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif
#ifndef MPIX_CUDA_AWARE_SUPPORT
#define MPIX_CUDA_AWARE_SUPPORT 0
#endif
#ifndef MPIX_ROCM_AWARE_SUPPORT
#define MPIX_ROCM_AWARE_SUPPORT 0
#endif

bool ru_comm_is_built_for(const char *component) {
  return (MPIX_CUDA_AWARE_SUPPORT && strcmp(component, "cuda") == 0) ||
         (MPIX_ROCM_AWARE_SUPPORT && strcmp(component, "rocm") == 0);
}

static const int thread_levels[] = {[RUNUP_THREAD_SINGLE] = MPI_THREAD_SINGLE,
                                    [RUNUP_THREAD_FUNNELED] = MPI_THREAD_FUNNELED,
                                    [RUNUP_THREAD_SERIALIZED] = MPI_THREAD_SERIALIZED,
                                    [RUNUP_THREAD_MULTIPLE] = MPI_THREAD_MULTIPLE};

/* Sends an empty message and receives one. False if that is not done by the deadline. */
static bool exchange_by(MPI_Comm job, int to, int from, double deadline) {
  enum { FAILURE_TAG = 32767 };
  MPI_Request requests[2];
  MPI_Status statuses[2];
  int done = 0;
  if (MPI_Irecv(NULL, 0, MPI_CHAR, from, FAILURE_TAG, job, &requests[0]) != MPI_SUCCESS ||
      MPI_Isend(NULL, 0, MPI_CHAR, to, FAILURE_TAG, job, &requests[1]) != MPI_SUCCESS)
    return false;
  while (MPI_Testall(2, requests, &done, statuses) == MPI_SUCCESS && !done && ru_now() < deadline)
    usleep(1000);
  return done;
}

/* A barrier with a deadline, which only failed ranks enter. MPI_Ibarrier will not do: it can match
 * a collective that the others are in, as it does inside Open MPI's MPI_Comm_idup. */
static bool all_ranks_have_failed(MPI_Comm job, double seconds) {
  double deadline = ru_now() + seconds;
  int rank = 0;
  int size = 0;
  bool all = MPI_Comm_rank(job, &rank) == MPI_SUCCESS && MPI_Comm_size(job, &size) == MPI_SUCCESS;
  for (int step = 1; all && step < size; step *= 2)
    all = exchange_by(job, (rank + step) % size, (rank + size - step) % size, deadline);
  return all;
}

static bool follow_abort_policy(const ru_comm_errors *errors, bool succeeded) {
  if (succeeded || ru_comm_state_now() != RU_COMM_RUNNING)
    return succeeded;
  const ru_abort_policy *policy = &errors->abort_policy;
  MPI_Comm job = RU_FROM_INT(Comm, errors->job_handle);
  if (all_ranks_have_failed(job, policy->seconds))
    return false;
  policy->print_message(policy->context, errors->failure);
  MPI_Abort(job, EXIT_FAILURE);
  _exit(EXIT_FAILURE);
}

/* Calls MPI, unless an earlier call has failed. True if it succeeds. */
#define CALL(errors, function, ...)                                                                \
  (!(errors)->failure[0] &&                                                                        \
   follow_abort_policy(errors, RU_MPI(function, (errors)->failure, __VA_ARGS__)))

bool ru_mpi_succeeded(const char *call, int code, char error[RU_COMM_ERROR_SIZE]) {
  if (code == MPI_SUCCESS || error[0])
    return code == MPI_SUCCESS;
  char text[MPI_MAX_ERROR_STRING] = "";
  int length = 0;
  if (ru_comm_state_now() == RU_COMM_RUNNING)
    MPI_Error_string(code, text, &length);
  ru_format(error, RU_COMM_ERROR_SIZE, "%s: error %d, %.*s", call, code, (int)strcspn(text, "\n"),
            text);
  return false;
}

ru_comm_state ru_comm_state_now(void) {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  if (ended)
    return RU_COMM_ENDED;
  return started ? RU_COMM_RUNNING : RU_COMM_NOT_STARTED;
}

void ru_comm_library_text(char *text, size_t capacity) {
  /* A library that is swapped in may write more than this header allows; MPICH's limit is 8192. */
  static char whole[MPI_MAX_LIBRARY_VERSION_STRING + 8192];
  int length = 0;
  MPI_Get_library_version(whole, &length);
  ru_format(text, capacity, "%s", whole);
}

bool ru_comm_start(int *argc, char ***argv, runup_thread_level wanted,
                   char error[RU_COMM_ERROR_SIZE]) {
  int granted = 0;
  error[0] = '\0';
  return RU_MPI(MPI_Init_thread, error, argc, argv, thread_levels[wanted], &granted);
}

runup_thread_level ru_comm_thread_level(void) {
  int granted = MPI_THREAD_SINGLE;
  MPI_Query_thread(&granted);
  runup_thread_level level = RUNUP_THREAD_MULTIPLE;
  while (level > RUNUP_THREAD_SINGLE && thread_levels[level] > granted)
    level--;
  return level;
}

bool ru_comm_was_spawned(void) {
  MPI_Comm parent = MPI_COMM_NULL;
  return MPI_Comm_get_parent(&parent) == MPI_SUCCESS && parent != MPI_COMM_NULL;
}

static ru_comm wrap(MPI_Comm handle, ru_comm_errors *errors) {
  ru_comm comm = {.errors = errors};
  if (handle != MPI_COMM_NULL && CALL(errors, MPI_Comm_rank, handle, &comm.rank) &&
      CALL(errors, MPI_Comm_size, handle, &comm.size))
    comm.handle = RU_TO_INT(Comm, handle);
  /* After a failure the rank is alone, and has nothing to free. */
  return errors->failure[0] ? (ru_comm){RU_TO_INT(Comm, MPI_COMM_NULL), 0, 1, errors} : comm;
}

/* A rank without runup may be in a blocking collective of its own on this communicator. That could
 * match a blocking MPI_Comm_dup and return its bytes as a result, but never a nonblocking call. */
static bool duplicate(MPI_Comm original, MPI_Comm *copy, ru_comm_errors *errors) {
  MPI_Request request = MPI_REQUEST_NULL;
  return CALL(errors, MPI_Comm_idup, original, copy, &request) &&
         follow_abort_policy(errors, ru_mpi_succeeded("MPI_Comm_idup",
                                                      MPI_Wait(&request, MPI_STATUS_IGNORE),
                                                      errors->failure));
}

ru_comm ru_comm_open(const int *parent, ru_abort_policy policy, ru_comm_errors *errors,
                     int *world_size) {
  MPI_Comm original = parent ? RU_FROM_INT(Comm, *parent) : MPI_COMM_WORLD;
  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  *errors = (ru_comm_errors){.abort_policy = policy, .job_handle = RU_TO_INT(Comm, original)};
  if (duplicate(original, &copy, errors))
    errors->job_handle = RU_TO_INT(Comm, copy);
  (void)(CALL(errors, MPI_Comm_get_errhandler, copy, &handler) &&
         CALL(errors, MPI_Comm_set_errhandler, copy, MPI_ERRORS_RETURN));
  errors->parent_error_handler = RU_TO_INT(Errhandler, handler);
  ru_comm job = wrap(copy, errors);
  *world_size = 1;
  follow_abort_policy(errors, RU_MPI(MPI_Comm_size, errors->failure, MPI_COMM_WORLD, world_size));
  return job;
}

void ru_comm_close(ru_comm *job) {
  if (job->size > 0 && ru_comm_state_now() == RU_COMM_RUNNING) {
    MPI_Errhandler handler = RU_FROM_INT(Errhandler, job->errors->parent_error_handler);
    if (handler != MPI_ERRHANDLER_NULL)
      MPI_Errhandler_free(&handler);
  }
  ru_comm_free(job);
}

void ru_comm_end(void) {
  if (ru_comm_state_now() == RU_COMM_RUNNING)
    MPI_Finalize();
}

ru_comm ru_comm_split(ru_comm comm, int colour) {
  MPI_Comm part = MPI_COMM_NULL;
  (void)CALL(comm.errors, MPI_Comm_split, ru_mpi_comm(comm), colour < 0 ? MPI_UNDEFINED : colour, 0,
             &part);
  return wrap(part, comm.errors);
}

ru_comm ru_comm_split_shared(ru_comm comm) {
  MPI_Comm part = MPI_COMM_NULL;
  (void)CALL(comm.errors, MPI_Comm_split_type, ru_mpi_comm(comm), MPI_COMM_TYPE_SHARED, 0,
             MPI_INFO_NULL, &part);
  return wrap(part, comm.errors);
}

void ru_comm_free(ru_comm *comm) {
  if (comm->size > 0 && ru_comm_state_now() == RU_COMM_RUNNING) {
    MPI_Comm handle = ru_mpi_comm(*comm);
    if (handle != MPI_COMM_NULL)
      MPI_Comm_free(&handle);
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
               [RU_MAX_DOUBLE] = {MPI_DOUBLE, MPI_MAX, sizeof(double)},
               [RU_AND_BYTES] = {MPI_UNSIGNED_CHAR, MPI_BAND, 1},
               [RU_OR_BYTES] = {MPI_UNSIGNED_CHAR, MPI_BOR, 1}};
  (void)(comm.size > 1 && CALL(comm.errors, MPI_Allreduce, MPI_IN_PLACE, values,
                               (int)(bytes / kinds[reduction].size), kinds[reduction].type,
                               kinds[reduction].operation, ru_mpi_comm(comm)));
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
    MPI_Op_free(&operation);
  if (type != MPI_DATATYPE_NULL)
    MPI_Type_free(&type);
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

void ru_comm_await_peers(ru_link link) {
  enum { FORWARDS = RU_MAX_MESSAGES, BACKWARDS };
  MPI_Comm comm = ru_mpi_comm(link.comm);
  ru_comm_errors *errors = link.comm.errors;
  MPI_Request requests[4];
  MPI_Status statuses[RU_COUNT(requests)];
  (void)(CALL(errors, MPI_Irecv, NULL, 0, MPI_CHAR, link.from, FORWARDS, comm, &requests[0]) &&
         CALL(errors, MPI_Irecv, NULL, 0, MPI_CHAR, link.to, BACKWARDS, comm, &requests[1]) &&
         CALL(errors, MPI_Isend, NULL, 0, MPI_CHAR, link.to, FORWARDS, comm, &requests[2]) &&
         CALL(errors, MPI_Isend, NULL, 0, MPI_CHAR, link.from, BACKWARDS, comm, &requests[3]) &&
         CALL(errors, MPI_Waitall, RU_COUNT(requests), requests, statuses));
}
