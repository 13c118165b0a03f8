/* The ways to finish requests. */
#include "trial.h"

enum { WAYS = 6 };

static void finish_one_by_one(trial *each, int count, MPI_Request *requests, MPI_Status *statuses) {
  int first = draw_own(each, count);
  for (int i = 0; i < count; i++) {
    int at = (first + i) % count;
    MPI_Status *status = statuses ? &statuses[at] : MPI_STATUS_IGNORE;
    int way = draw_own(each, 2);
    for (int done = 0; !done && way == 0;)
      MPI_Test(&requests[at], &done, status);
    if (way == 1)
      MPI_Wait(&requests[at], status);
  }
}

static void finish_any(trial *each, int count, MPI_Request *requests, MPI_Status *statuses) {
  bool waits = draw_own(each, 2);
  for (int index = 0, done = 1; !done || index != MPI_UNDEFINED;) {
    MPI_Status status;
    if (waits)
      MPI_Waitany(count, requests, &index, statuses ? &status : MPI_STATUS_IGNORE);
    else
      MPI_Testany(count, requests, &index, &done, statuses ? &status : MPI_STATUS_IGNORE);
    if (statuses && done && index != MPI_UNDEFINED)
      statuses[index] = status;
  }
}

static void finish_some(trial *each, int count, MPI_Request *requests, MPI_Status *statuses) {
  bool waits = draw_own(each, 2);
  MPI_Status found[MOST_REQUESTS];
  MPI_Status *volatile given = statuses ? found : MPI_STATUSES_IGNORE;
  for (int done = 0; done != MPI_UNDEFINED;) {
    int indices[MOST_REQUESTS];
    (waits ? MPI_Waitsome : MPI_Testsome)(count, requests, &done, indices, given);
    for (int i = 0; statuses && done != MPI_UNDEFINED && i < done; i++)
      statuses[indices[i]] = found[i];
  }
}

/* The bytes must be there before the wait, which must not write them a second time. */
static void finish_after_asking(trial *each, int count, MPI_Request *requests, MPI_Status *given) {
  for (int i = 0; i < count; i++)
    for (int done = 0; !done;)
      MPI_Request_get_status(requests[i], &done, MPI_STATUS_IGNORE);
  note_bytes(each);
  refill(each, RECEIVE);
  ready(each);
  MPI_Waitall(count, requests, given);
}

static void finish_in(trial *each, int way, int count, MPI_Request *requests,
                      MPI_Status *statuses) {
  static const char *const names[] = {"wait-all", "each", "test-all", "any", "some", "get-status"};
  /* It is volatile since gcc takes MPICH's constant for an array that is too short. */
  MPI_Status *volatile given = statuses ? statuses : MPI_STATUSES_IGNORE;
  tell(each, names[way]);
  if (way == 0)
    MPI_Waitall(count, requests, given);
  for (int done = 0; way == 2 && !done;)
    MPI_Testall(count, requests, &done, given);
  if (way == 1)
    finish_one_by_one(each, count, requests, statuses);
  if (way == 3)
    finish_any(each, count, requests, statuses);
  if (way == 4)
    finish_some(each, count, requests, statuses);
  if (way == 5)
    finish_after_asking(each, count, requests, given);
}

void finish(trial *each, int count, MPI_Request *requests, MPI_Status *statuses) {
  finish_in(each, draw_own(each, WAYS), count, requests, statuses);
}

/* The first round may send what the buffers held when the requests were made. */
static void repeat_in(trial *each, int ways, int rounds, int count, MPI_Request *requests) {
  for (int round = 0; round < rounds; round++) {
    if (round > 0 || (rounds > 1 && draw(each, 2))) {
      refill(each, SEND);
      refill(each, RECEIVE);
      ready(each);
    }
    if (draw_own(each, 2))
      MPI_Startall(count, requests);
    else
      for (int i = 0; i < count; i++)
        MPI_Start(&requests[i]);
    finish_in(each, draw_own(each, ways), count, requests, NULL);
    note_bytes(each);
  }
  for (int i = 0; i < count; i++)
    MPI_Request_free(&requests[i]);
}

void repeat(trial *each, int count, MPI_Request *requests) {
  repeat_in(each, WAYS, 1 + draw(each, 3), count, requests);
}

void finish_form(trial *each, int form, MPI_Request *request) {
  if (form == 1)
    finish(each, 1, request, NULL);
  if (form == 2) /* MPICH can end a persistent collective only in the first two ways */
    repeat_in(each, IS_MPICH ? 2 : WAYS, IS_OLD_MPICH ? 1 : 1 + draw(each, 3), 1, request);
}
