/* Stages that wait for their request to complete. */
#include "shim.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct pending {
  MPI_Request request;
  MPI_Comm comm;
  shim_stage stages[2];
  int count;
  struct pending *next;
} pending;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pending *waiting;

static void put(pending *entry) {
  pthread_mutex_lock(&lock);
  pending **link = &waiting;
  while (*link)
    link = &(*link)->next;
  entry->next = NULL;
  *link = entry;
  pthread_mutex_unlock(&lock);
}

/* Sends that end at once may share one handle; the oldest is then taken first. */
static pending *take(MPI_Request request) {
  pthread_mutex_lock(&lock);
  pending **link = &waiting;
  while (*link && (*link)->request != request)
    link = &(*link)->next;
  pending *entry = *link;
  if (entry)
    *link = entry->next;
  pthread_mutex_unlock(&lock);
  return entry;
}

int shim_track(int error, const MPI_Request *request, MPI_Comm comm, shim_stage *stages,
               int count) {
  if (error != MPI_SUCCESS)
    return shim_finish(stages, count, error);
  pending *entry = malloc(sizeof *entry);
  if (!entry)
    shim_die("out of memory", "request");
  *entry = (pending){.request = *request, .comm = comm, .count = count};
  memcpy(entry->stages, stages, (size_t)count * sizeof *stages);
  put(entry);
  return MPI_SUCCESS;
}

int shim_in_flight(const sim_allocation *memory) {
  int count = 0;
  pthread_mutex_lock(&lock);
  for (const pending *entry = waiting; entry; entry = entry->next)
    count += entry->stages[0].memory.base == memory->base;
  pthread_mutex_unlock(&lock);
  return count;
}

static int complete(pending *entry, int error, const MPI_Status *status) {
  if (error == MPI_SUCCESS)
    shim_hear_sender(entry->stages, status);
  int result = shim_finish(entry->stages, entry->count, error);
  if (error == MPI_SUCCESS)
    shim_raise(entry->comm, result);
  free(entry);
  return result;
}

int shim_wait(MPI_Request *request, MPI_Status *status) {
  pending *entry = take(*request);
  if (!entry)
    return REAL(Wait)(request, status);
  shim_before_wait(entry->stages, entry->count);
  MPI_Status own;
  status = status == MPI_STATUS_IGNORE ? &own : status;
  return complete(entry, REAL(Wait)(request, status), status);
}

int MPI_Wait(MPI_Request *request, MPI_Status *status) {
  return shim_wait(request, status);
}

int MPI_Waitall(int count, MPI_Request requests[], MPI_Status statuses[]) {
  int result = MPI_SUCCESS;
  for (int i = 0; i < count; i++) {
    MPI_Status *status = statuses == MPI_STATUSES_IGNORE ? MPI_STATUS_IGNORE : &statuses[i];
    int error = shim_wait(&requests[i], status);
    if (status != MPI_STATUS_IGNORE)
      status->MPI_ERROR = error;
    if (error != MPI_SUCCESS)
      result = MPI_ERR_IN_STATUS;
  }
  return result;
}

int MPI_Test(MPI_Request *request, int *done, MPI_Status *status) {
  pending *entry = take(*request);
  if (!entry)
    return REAL(Test)(request, done, status);
  *done = 0;
  MPI_Status own;
  status = status == MPI_STATUS_IGNORE ? &own : status;
  bool hung =
      entry->stages[0].fault.effect == SHIM_HANG || entry->stages[1].fault.effect == SHIM_HANG;
  int error = hung ? MPI_SUCCESS : REAL(Test)(request, done, status);
  if (*done || error != MPI_SUCCESS)
    return complete(entry, error, status);
  put(entry);
  return MPI_SUCCESS;
}

ALSO_AS_PMPI(Wait);
ALSO_AS_PMPI(Waitall);
ALSO_AS_PMPI(Test);
