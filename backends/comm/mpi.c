/* MPI's life cycle, and what follows a call that fails. */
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
  if (RU_NAME(MPI_Irecv)(NULL, 0, MPI_CHAR, from, FAILURE_TAG, job, &requests[0]) != MPI_SUCCESS ||
      RU_NAME(MPI_Isend)(NULL, 0, MPI_CHAR, to, FAILURE_TAG, job, &requests[1]) != MPI_SUCCESS)
    return false;
  while (RU_NAME(MPI_Testall)(2, requests, &done, statuses) == MPI_SUCCESS && !done &&
         ru_now() < deadline)
    usleep(1000);
  return done;
}

/* A barrier with a deadline, which only failed ranks enter. MPI_Ibarrier will not do: it can match
 * a collective that the others are in, as it does inside Open MPI's MPI_Comm_idup. */
static bool all_ranks_have_failed(MPI_Comm job, double seconds) {
  double deadline = ru_now() + seconds;
  int rank = 0;
  int size = 0;
  bool all = RU_NAME(MPI_Comm_rank)(job, &rank) == MPI_SUCCESS &&
             RU_NAME(MPI_Comm_size)(job, &size) == MPI_SUCCESS;
  for (int step = 1; all && step < size; step *= 2)
    all = exchange_by(job, (rank + step) % size, (rank + size - step) % size, deadline);
  return all;
}

bool ru_follow_abort_policy(const ru_comm_errors *errors, bool succeeded) {
  if (succeeded || ru_comm_state_now() != RU_COMM_RUNNING)
    return succeeded;
  const ru_abort_policy *policy = &errors->abort_policy;
  MPI_Comm job = RU_FROM_INT(Comm, errors->job_handle);
  if (all_ranks_have_failed(job, policy->seconds))
    return false;
  policy->print_message(policy->context, errors->failure);
  RU_NAME(MPI_Abort)(job, EXIT_FAILURE);
  _exit(EXIT_FAILURE);
}

bool ru_mpi_succeeded(const char *call, int code, char error[RU_COMM_ERROR_SIZE]) {
  if (code == MPI_SUCCESS || error[0])
    return code == MPI_SUCCESS;
  char text[MPI_MAX_ERROR_STRING] = "";
  int length = 0;
  if (ru_comm_state_now() == RU_COMM_RUNNING)
    RU_NAME(MPI_Error_string)(code, text, &length);
  ru_format(error, RU_COMM_ERROR_SIZE, "%s: error %d, %.*s", call, code, (int)strcspn(text, "\n"),
            text);
  return false;
}

ru_comm_state ru_comm_state_now(void) {
  int started = 0;
  int ended = 0;
  RU_NAME(MPI_Initialized)(&started);
  RU_NAME(MPI_Finalized)(&ended);
  if (ended)
    return RU_COMM_ENDED;
  return started ? RU_COMM_RUNNING : RU_COMM_NOT_STARTED;
}

void ru_comm_library_text(char *text, size_t capacity) {
  /* A library that is swapped in may write more than this header allows; MPICH's limit is 8192. */
  static char whole[MPI_MAX_LIBRARY_VERSION_STRING + 8192];
  int length = 0;
  RU_NAME(MPI_Get_library_version)(whole, &length);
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
  RU_NAME(MPI_Query_thread)(&granted);
  runup_thread_level level = RUNUP_THREAD_MULTIPLE;
  while (level > RUNUP_THREAD_SINGLE && thread_levels[level] > granted)
    level--;
  return level;
}

bool ru_comm_was_spawned(void) {
  MPI_Comm parent = MPI_COMM_NULL;
  return RU_NAME(MPI_Comm_get_parent)(&parent) == MPI_SUCCESS && parent != MPI_COMM_NULL;
}

void ru_comm_end(void) {
  if (ru_comm_state_now() == RU_COMM_RUNNING)
    RU_NAME(MPI_Finalize)();
}

void ru_comm_abort(int status) {
  RU_NAME(MPI_Abort)(MPI_COMM_WORLD, status);
}
