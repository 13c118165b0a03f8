/* Calls that fail, under an error handler that returns or that jumps out. */
#include "trial.h"

#include <setjmp.h>

enum { RECEIVES = 3, TOO_SHORT = 1, SENT = 8 };

static jmp_buf after_error;
static bool jumps;
static int errors;

static void handle_error(MPI_Comm *comm, int *code, ...) {
  (void)comm, (void)code;
  errors++;
  if (jumps)
    longjmp(after_error, 1);
}

static void finish_some(int way, MPI_Request *requests) {
  MPI_Status statuses[RECEIVES];
  int indices[RECEIVES];
  int done = 0;
  if (setjmp(after_error))
    return;
  if (way == 0)
    MPI_Waitany(RECEIVES, requests, indices, MPI_STATUS_IGNORE);
  else if (way == 1)
    MPI_Testany(RECEIVES, requests, indices, &done, statuses);
  else if (way == 2)
    MPI_Waitsome(RECEIVES, requests, &done, indices, statuses);
  else if (way == 3)
    MPI_Testsome(RECEIVES, requests, &done, indices, statuses);
  else if (way == 4)
    MPI_Waitall(TOO_SHORT + 1, requests, statuses);
  else if (way == 5)
    MPI_Wait(&requests[TOO_SHORT], statuses);
  else
    MPI_Testall(TOO_SHORT + 1, requests, &done, statuses);
}

/* The last message is sent only after the receive before it has failed. */
static void truncate_one(trial *each) {
  int to = (each->rank + 1) % each->size;
  int from = (each->rank + each->size - 1) % each->size;
  int way = draw_own(each, 7);
  int *send = (int *)lay_out(each, SEND, MPI_INT, RECEIVES * SENT);
  void *receives[RECEIVES];
  MPI_Request requests[RECEIVES];
  for (int i = 0; i < RECEIVES; i++)
    receives[i] = lay_out(each, RECEIVE, MPI_INT, SENT);
  tell(each, "truncated");
  ready(each);
  for (int i = 0; i < RECEIVES; i++)
    MPI_Irecv(receives[i], i == TOO_SHORT ? SENT / 2 : SENT, MPI_INT, from, i, MPI_COMM_WORLD,
              &requests[i]);
  for (int i = 0; i < RECEIVES; i++) {
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Send(send + ((size_t)SENT * i), SENT, MPI_INT, to, i, MPI_COMM_WORLD);
    while (i == TOO_SHORT && errors == 0)
      finish_some(way, requests);
  }
  if (way < 2 || way == 5) /* the others have finished it, but MPICH 5 may have left its handle */
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
  MPI_Wait(&requests[RECEIVES - 1], MPI_STATUS_IGNORE);
  fill(each, receives[TOO_SHORT], sizeof(int) * SENT / 2); /* what it holds is undefined */
}

static void call_with_a_bad_rank(int way, char *buffer, int count, MPI_Datatype type) {
  enum { BAD_RANK = 99 };
  MPI_Request request = MPI_REQUEST_NULL;
  if (setjmp(after_error))
    return;
  if (way == 0)
    MPI_Recv(buffer, count, type, BAD_RANK, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  else if (way == 1)
    MPI_Irecv(buffer, count, type, BAD_RANK, 0, MPI_COMM_WORLD, &request);
  else if (way == 2)
    MPI_Sendrecv_replace(buffer, count, type, BAD_RANK, 0, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  else
    MPI_Bcast(buffer, count, type, BAD_RANK, MPI_COMM_WORLD);
}

static void refuse_one(trial *each) {
  message data = draw_message(each);
  char *buffer = lay_out(each, RECEIVE, data.type[RECEIVE], data.count[RECEIVE]);
  tell(each, "refused");
  ready(each);
  /* MPICH 5 reports success once the handler has returned, so a broadcast seems to have worked. */
  call_with_a_bad_rank(draw(each, IS_MPICH && !IS_OLD_MPICH ? 3 : 4), buffer, data.count[RECEIVE],
                       data.type[RECEIVE]);
}

void try_failure(trial *each) {
  MPI_Errhandler handler;
  MPI_Comm_create_errhandler(handle_error, &handler);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
  MPI_Errhandler_free(&handler);
  errors = 0;
  jumps = draw_own(each, 2);
  tell(each, jumps ? "jumps" : "returns");
  (draw(each, 3) ? truncate_one : refuse_one)(each);
  note_number(each, errors);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
}
