#include "staging/freed_requests.h"

#include "base/system.h"
#include "staging/layer.h"

#include <limits.h>
#include <sched.h>
#include <stdatomic.h>

/* The lock is held until a finished receive is on the device, and `count` falls only then. So no
 * thread can return to the program while another is still delivering that program's data. */
typedef struct kept {
  pthread_mutex_t lock;
  TAILQ_HEAD(, ru_transfer) transfers;
  atomic_int count;
} kept;

static kept sends = {PTHREAD_MUTEX_INITIALIZER, TAILQ_HEAD_INITIALIZER(sends.transfers), 0};
static kept receives = {PTHREAD_MUTEX_INITIALIZER, TAILQ_HEAD_INITIALIZER(receives.transfers), 0};

/* The layer is paused meanwhile, so that its own tests do not come here again. */
static void lock(kept *list) {
  ru_layer_pause(true);
  pthread_mutex_lock(&list->lock);
}

static void unlock(kept *list) {
  pthread_mutex_unlock(&list->lock);
  ru_layer_pause(false);
}

static int deliver_and_free(ru_transfer *transfer, int code) {
  ru_copies copies = {0};
  ru_transfer_deliver(transfer, &transfer->status, code, &copies);
  int error = ru_copies_end(&copies, "MPI_Request_free");
  ru_transfer_free(transfer);
  return error;
}

static bool has_finished(ru_transfer *transfer, int *code) {
  int done = 0;
  *code = PMPI_Test(&transfer->freed_request, &done, &transfer->status);
  if (!done && *code == MPI_SUCCESS)
    return false;
  if (transfer->freed_request != MPI_REQUEST_NULL) /* it is persistent */
    PMPI_Request_free(&transfer->freed_request);
  return true;
}

/* Tests so many from the front of the list. Those that have not finished go to its end. */
static int test(kept *list, int most) {
  int own_error = MPI_SUCCESS;
  lock(list);
  for (int left = list->count; left > 0 && most > 0; left--, most--) {
    ru_transfer *first = TAILQ_FIRST(&list->transfers);
    TAILQ_REMOVE(&list->transfers, first, among_freed); // NOLINT(clang-analyzer-unix.Malloc)
    int code = MPI_SUCCESS;
    if (!has_finished(first, &code)) {
      TAILQ_INSERT_TAIL(&list->transfers, first, among_freed);
      continue;
    }
    int error = deliver_and_free(first, code);
    own_error = error == MPI_SUCCESS ? own_error : error;
    list->count--;
  }
  unlock(list);
  return own_error;
}

/* The program may know that the receive has finished, and so use or free its buffer at once. An
 * older one may have been for the same buffer, and so goes first. */
int ru_keep_freed_request(ru_transfer *transfer, MPI_Request request) {
  kept *list = ru_transfer_receives(transfer) ? &receives : &sends;
  int code = MPI_SUCCESS;
  transfer->freed_request = request;
  lock(list);
  bool is_done = list == &receives && has_finished(transfer, &code);
  if (!is_done) {
    TAILQ_INSERT_TAIL(&list->transfers, transfer, among_freed);
    list->count++;
  }
  unlock(list);
  if (!is_done)
    return MPI_SUCCESS;
  int older_error = ru_deliver_freed_receives();
  int error = deliver_and_free(transfer, code);
  return error == MPI_SUCCESS ? older_error : error;
}

bool ru_has_freed_receives(void) {
  return receives.count > 0;
}

int ru_deliver_freed_receives(void) {
  return ru_has_freed_receives() ? test(&receives, INT_MAX) : MPI_SUCCESS;
}

/* A send only holds memory, so it is enough to test them faster than the program can free them. */
void ru_reclaim_freed_sends(void) {
  if (sends.count > 0)
    test(&sends, 2);
}

static bool has_any(kept *list, bool (*matches)(const ru_transfer *, MPI_Comm), MPI_Comm comm) {
  lock(list);
  const ru_transfer *each = TAILQ_FIRST(&list->transfers);
  while (each && !matches(each, comm))
    each = TAILQ_NEXT(each, among_freed);
  unlock(list);
  return each != NULL;
}

/* A matched receive has no communicator to go by, but it is sure to finish. */
static bool may_be_on(const ru_transfer *transfer, MPI_Comm comm) {
  return transfer->comm == comm || transfer->comm == MPI_COMM_NULL;
}

/* Open MPI disconnects although a receive is unmatched. MPICH waits for it. */
void ru_wait_for_freed_requests(MPI_Comm comm) {
#ifdef OPEN_MPI
  const bool awaits_receives = false;
#else
  const bool awaits_receives = true;
#endif
  for (;
       has_any(&sends, may_be_on, comm) || (awaits_receives && has_any(&receives, may_be_on, comm));
       sched_yield()) {
    test(&sends, INT_MAX);
    test(&receives, INT_MAX);
  }
}

static bool is_arriving(const ru_transfer *transfer, MPI_Comm any) {
  (void)any;
  return ru_transfer_has_begun(transfer);
}

/* The wait has an end, since the sender may have stopped sending. */
int ru_deliver_arriving_receives(void) {
  const double longest_wait = 10;
  double began = ru_now();
  int error = test(&receives, INT_MAX);
  while (!error && has_any(&receives, is_arriving, MPI_COMM_NULL) &&
         ru_now() - began < longest_wait)
    error = test(&receives, INT_MAX);
  return error;
}

/* ---- The end of MPI ---- */

static TAILQ_HEAD(, ru_transfer) released = TAILQ_HEAD_INITIALIZER(released);

static void release(kept *list) {
  ru_transfer *each = NULL;
  lock(list);
  TAILQ_FOREACH(each, &list->transfers, among_freed) {
    ru_transfer_do_without_status(each);
    PMPI_Request_free(&each->freed_request);
  }
  TAILQ_CONCAT(&released, &list->transfers, among_freed);
  list->count = 0;
  unlock(list);
}

/* A receive may never be matched, and cancelling it could hang a late sender. */
void ru_release_freed_requests(void) {
  ru_deliver_arriving_receives();
  release(&sends);
  release(&receives);
}

void ru_deliver_released_receives(void) {
  for (ru_transfer *each = TAILQ_FIRST(&released), *next = NULL; each; each = next) {
    next = TAILQ_NEXT(each, among_freed);
    deliver_and_free(each, MPI_SUCCESS);
  }
  TAILQ_INIT(&released);
}
