#include "staging/freed_requests.h"

#include "base/system.h"

#include <limits.h>
#include <pthread.h>
#include <sched.h>

typedef struct queue {
  ru_transfer *first, *last;
  atomic_int count;
} queue;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static queue sends, receives;

static void push(queue *onto, ru_transfer *transfer) {
  transfer->next = NULL;
  pthread_mutex_lock(&lock);
  *(onto->first ? &onto->last->next : &onto->first) = transfer;
  onto->last = transfer;
  onto->count++;
  pthread_mutex_unlock(&lock);
}

static ru_transfer *pop(queue *from) {
  pthread_mutex_lock(&lock);
  ru_transfer *first = from->first;
  if (first) {
    from->first = first->next;
    from->count--;
  }
  pthread_mutex_unlock(&lock);
  return first;
}

void ru_keep_freed_request(ru_transfer *transfer, MPI_Request request) {
  transfer->request = request;
  push(transfer->receive.block_count > 0 ? &receives : &sends, transfer);
}

/* Tests each at most once, and returns the error of a copy. */
static int test_first(queue *of, int most) {
  int own_error = MPI_SUCCESS;
  for (int left = of->count < most ? of->count : most; left > 0; left--) {
    ru_transfer *transfer = pop(of);
    if (!transfer)
      break;
    int done = 0;
    int code = PMPI_Test(&transfer->request, &done, &transfer->status);
    if (!done && code == MPI_SUCCESS) {
      push(of, transfer);
      continue;
    }
    ru_copies copies;
    ru_copies_begin(&copies);
    ru_transfer_deliver(transfer, &transfer->status, code, &copies);
    if (!ru_copies_finish(&copies)) {
      ru_print_staging_error("MPI_Request_free", &copies.error);
      own_error = copies.error.code;
    }
    if (transfer->request != MPI_REQUEST_NULL) /* it is persistent */
      PMPI_Request_free(&transfer->request);
    ru_transfer_free(transfer);
  }
  return own_error;
}

/* A receive may never be matched, so the wait has an end. MPI finishes what is left by itself, and
 * the pinned memory of those requests is never used again. */
void ru_finish_freed_requests(void) {
  const double longest_wait = 10;
  test_first(&sends, INT_MAX);
  for (double began = ru_now(); receives.count > 0 && ru_now() - began < longest_wait;
       sched_yield())
    test_first(&receives, INT_MAX);
  if (receives.count > 0)
    ru_print_abandoned_receive(longest_wait);
  static queue unfinished;
  for (ru_transfer *transfer; (transfer = pop(sends.count > 0 ? &sends : &receives));) {
    PMPI_Request_free(&transfer->request);
    push(&unfinished, transfer);
  }
}

static void raise_error(int code, ru_error_target target) {
  if (target.file)
    PMPI_File_call_errhandler(*target.file, code);
  else if (target.window)
    PMPI_Win_call_errhandler(*target.window, code);
  else
    PMPI_Comm_call_errhandler(target.comm ? *target.comm : MPI_COMM_WORLD, code);
}

int ru_end_call(int code, int own_error, ru_error_target target) {
  /* Any call may be the one that tells the program that a freed receive is done. A send only holds
   * memory, so it is enough to test them faster than the program can free them. */
  enum { SENDS_IN_EACH_CALL = 2 };
  int late_error = receives.count > 0 ? test_first(&receives, INT_MAX) : MPI_SUCCESS;
  if (sends.count > 0)
    test_first(&sends, SENDS_IN_EACH_CALL);
  ru_layer_leave();
  if (own_error == MPI_SUCCESS)
    own_error = late_error;
  if (own_error == MPI_SUCCESS)
    return code;
  raise_error(own_error, target);
  return own_error;
}
