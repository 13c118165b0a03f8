/* MPI's life cycle, and runup's own bookkeeping between ranks. */
#include "comm/mpi_group.h"

#include "util/host.h"
#include "util/text.h"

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

const ru_comm_gpus ru_comm_built_for = {MPIX_CUDA_AWARE_SUPPORT, MPIX_ROCM_AWARE_SUPPORT};

/* In the order of runup_thread_level, from RUNUP_THREAD_SINGLE. */
static const int thread_levels[] = {MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED,
                                    MPI_THREAD_MULTIPLE};

static char failure[RU_COMM_ERROR_SIZE];
static MPI_Errhandler parent_handler;
static MPI_Comm whole_job;
static ru_comm_distress distress;
static ru_merge_fn current_merge;
static size_t current_record_bytes;

void ru_comm_set_distress(ru_comm_distress plan) {
  distress = plan;
}

static bool signals_pass(int to, int from, double deadline) {
  enum { DISTRESS_TAG = 32767 };
  MPI_Request requests[2];
  MPI_Status statuses[2];
  int done = 0;
  if (MPI_Irecv(NULL, 0, MPI_CHAR, from, DISTRESS_TAG, whole_job, &requests[0]) != MPI_SUCCESS ||
      MPI_Isend(NULL, 0, MPI_CHAR, to, DISTRESS_TAG, whole_job, &requests[1]) != MPI_SUCCESS)
    return false;
  while (MPI_Testall(2, requests, &done, statuses) == MPI_SUCCESS && !done && ru_now() < deadline)
    usleep(1000);
  return done;
}

/* A barrier with a deadline, to which only failed ranks come. MPI_Ibarrier will not do: it can
 * match a collective that the others are in, as it does inside Open MPI's MPI_Comm_dup. */
static bool all_ranks_have_failed(void) {
  double deadline = ru_now() + distress.seconds;
  int rank = 0;
  int size = 0;
  bool all = MPI_Comm_rank(whole_job, &rank) == MPI_SUCCESS &&
             MPI_Comm_size(whole_job, &size) == MPI_SUCCESS;
  for (int step = 1; all && step < size; step *= 2)
    all = signals_pass((rank + step) % size, (rank + size - step) % size, deadline);
  return all;
}

/* Ranks whose call succeeded would wait for this one for ever, and nothing can call them back. */
static bool end_job_unless_shared(bool succeeded) {
  if (succeeded || !distress.last_words || ru_comm_state_now() != RU_COMM_RUNNING ||
      all_ranks_have_failed())
    return succeeded;
  distress.last_words(distress.context, failure);
  MPI_Abort(whole_job, EXIT_FAILURE);
  _exit(EXIT_FAILURE);
}

#define CALL(function, ...)                                                                        \
  (!failure[0] && end_job_unless_shared(RU_MPI(function, failure, __VA_ARGS__)))

bool ru_mpi_succeeded(const char *call, int code, char error[RU_COMM_ERROR_SIZE]) {
  if (code == MPI_SUCCESS || error[0])
    return code == MPI_SUCCESS;
  char words[MPI_MAX_ERROR_STRING] = "";
  int length = 0;
  if (ru_comm_state_now() == RU_COMM_RUNNING)
    MPI_Error_string(code, words, &length);
  ru_format(error, RU_COMM_ERROR_SIZE, "%s: error %d, %.*s", call, code, (int)strcspn(words, "\n"),
            words);
  return false;
}

const char *ru_comm_failure(void) {
  return failure[0] ? failure : NULL;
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
  char whole[MPI_MAX_LIBRARY_VERSION_STRING + 1] = "";
  int length = 0;
  MPI_Get_library_version(whole, &length);
  ru_format(text, capacity, "%s", whole);
}

bool ru_comm_start(int *argc, char ***argv, runup_thread_level wanted) {
  int granted = 0;
  failure[0] = '\0';
  return RU_MPI(MPI_Init_thread, failure, argc, argv, thread_levels[wanted - RUNUP_THREAD_SINGLE],
                &granted);
}

runup_thread_level ru_comm_thread_level(void) {
  int granted = MPI_THREAD_SINGLE;
  MPI_Query_thread(&granted);
  int index = RU_COUNT(thread_levels) - 1;
  while (index > 0 && thread_levels[index] > granted)
    index--;
  return (runup_thread_level)(RUNUP_THREAD_SINGLE + index);
}

int ru_comm_world_size(void) {
  int size = 1;
  end_job_unless_shared(RU_MPI(MPI_Comm_size, failure, MPI_COMM_WORLD, &size));
  return size;
}

static ru_group group_of(MPI_Comm comm) {
  ru_group group = {0};
  if (comm != MPI_COMM_NULL && CALL(MPI_Comm_rank, comm, &group.rank) &&
      CALL(MPI_Comm_size, comm, &group.size))
    group.handle = RU_HANDLE_OF(comm);
  /* After a failure the rank is alone, and has nothing to free. */
  return failure[0] ? (ru_group){.handle = RU_HANDLE_OF(MPI_COMM_NULL), .size = 1} : group;
}

ru_group ru_comm_open(const int *parent) {
  MPI_Comm copy = MPI_COMM_NULL;
  whole_job = parent ? RU_COMM_OF(*parent) : MPI_COMM_WORLD;
  failure[0] = '\0';
  parent_handler = MPI_ERRHANDLER_NULL;
  if (CALL(MPI_Comm_dup, whole_job, &copy))
    whole_job = copy;
  (void)(CALL(MPI_Comm_get_errhandler, copy, &parent_handler) &&
         CALL(MPI_Comm_set_errhandler, copy, MPI_ERRORS_RETURN));
  return group_of(copy);
}

void ru_comm_close(ru_group *job) {
  if (job->size > 0 && ru_comm_state_now() == RU_COMM_RUNNING &&
      parent_handler != MPI_ERRHANDLER_NULL)
    MPI_Errhandler_free(&parent_handler);
  ru_comm_free(job);
}

void ru_comm_end(void) {
  if (ru_comm_state_now() == RU_COMM_RUNNING)
    MPI_Finalize();
}

ru_group ru_comm_split(ru_group group, int colour) {
  MPI_Comm part = MPI_COMM_NULL;
  (void)CALL(MPI_Comm_split, ru_mpi_comm(group), colour < 0 ? MPI_UNDEFINED : colour, 0, &part);
  return group_of(part);
}

ru_group ru_comm_split_shared(ru_group group) {
  MPI_Comm part = MPI_COMM_NULL;
  (void)CALL(MPI_Comm_split_type, ru_mpi_comm(group), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL,
             &part);
  return group_of(part);
}

void ru_comm_free(ru_group *group) {
  if (group->size > 0 && ru_comm_state_now() == RU_COMM_RUNNING) {
    MPI_Comm comm = ru_mpi_comm(*group);
    if (comm != MPI_COMM_NULL)
      MPI_Comm_free(&comm);
  }
  *group = (ru_group){0};
}

void ru_comm_hand_over(ru_group group) {
  (void)CALL(MPI_Comm_set_errhandler, ru_mpi_comm(group), parent_handler);
}

// NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature.
static void apply_merge(void *lower, void *higher, int *count, MPI_Datatype *type) {
  (void)type;
  size_t bytes = current_record_bytes;
  for (size_t at = 0; at < (size_t)*count * bytes; at += bytes)
    current_merge((char *)lower + at, (char *)higher + at, bytes);
}

void ru_comm_reduce(ru_group group, void *record, size_t bytes, ru_merge_fn merge) {
  /* One element of a type of its own, so that MPI cannot cut a record in two. */
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Op operation = MPI_OP_NULL;
  current_merge = merge;
  current_record_bytes = bytes;
  (void)(group.size > 1 && CALL(MPI_Type_contiguous, (int)bytes, MPI_CHAR, &type) &&
         CALL(MPI_Type_commit, &type) && CALL(MPI_Op_create, apply_merge, 0, &operation) &&
         CALL(MPI_Allreduce, MPI_IN_PLACE, record, 1, type, operation, ru_mpi_comm(group)));
  if (operation != MPI_OP_NULL)
    MPI_Op_free(&operation);
  if (type != MPI_DATATYPE_NULL)
    MPI_Type_free(&type);
}

void ru_comm_broadcast(ru_group group, void *record, size_t bytes) {
  (void)(group.size > 1 && CALL(MPI_Bcast, record, (int)bytes, MPI_CHAR, 0, ru_mpi_comm(group)));
}

static void copy_to_all(ru_group group, const void *record, void *all, size_t bytes) {
  for (int rank = 0; rank < group.size; rank++)
    memcpy((char *)all + (size_t)rank * bytes, record, bytes);
}

void ru_comm_gather(ru_group group, const void *record, void *all_at_rank_0, size_t bytes) {
  bool gathered = group.size > 1 && CALL(MPI_Gather, record, (int)bytes, MPI_CHAR, all_at_rank_0,
                                         (int)bytes, MPI_CHAR, 0, ru_mpi_comm(group));
  if (!gathered && group.rank == 0)
    copy_to_all(group, record, all_at_rank_0, bytes);
}

void ru_comm_allgather(ru_group group, const void *record, void *all, size_t bytes) {
  if (group.size == 1 || !CALL(MPI_Allgather, record, (int)bytes, MPI_CHAR, all, (int)bytes,
                               MPI_CHAR, ru_mpi_comm(group)))
    copy_to_all(group, record, all, bytes);
}

void ru_comm_shift(ru_group group, int distance, const int *sent, int sent_count, int *received,
                   int received_count) {
  int ahead = (group.rank + group.size + distance) % group.size;
  int behind = (group.rank + group.size - distance) % group.size;
  if (!CALL(MPI_Sendrecv, sent, sent_count, MPI_INT, ahead, 0, received, received_count, MPI_INT,
            behind, 0, ru_mpi_comm(group), MPI_STATUS_IGNORE))
    for (int i = 0; i < received_count; i++)
      received[i] = sent[i % sent_count];
}
