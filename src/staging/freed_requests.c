#include "staging/freed_requests.h"

#include "api/staging.h"
#include "base/system.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/param.h>

/* The lock is held until a finished receive is on the device, and `count` falls only then. So no
 * thread can return to the program while another is still delivering that program's data. */
typedef struct kept {
  pthread_mutex_t lock;
  MPI_Request *requests;
  ru_transfer **transfers;
  atomic_int count;
  int capacity;
} kept;

static kept sends = {.lock = PTHREAD_MUTEX_INITIALIZER};
static kept receives = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* The layer is paused meanwhile, so that an error handler's MPI calls do not come here again. */
static void lock(kept *list) {
  runup_staging_pause(true);
  pthread_mutex_lock(&list->lock);
}

static void unlock(kept *list) {
  pthread_mutex_unlock(&list->lock);
  runup_staging_pause(false);
}

static bool grow(kept *list) {
  size_t capacity = (2 * (size_t)list->capacity) + 1;
  MPI_Request *requests = realloc((void *)list->requests, capacity * sizeof(MPI_Request));
  if (!requests)
    return false;
  list->requests = requests;
  ru_transfer **transfers = realloc((void *)list->transfers, capacity * sizeof(ru_transfer *));
  if (!transfers)
    return false;
  list->transfers = transfers;
  list->capacity = (int)capacity;
  return true;
}

RU_NOT_INLINED bool ru_keep_freed_request(ru_transfer *transfer, MPI_Request request) {
  kept *list = transfer->receives ? &receives : &sends;
  lock(list);
  bool has_room = list->count < list->capacity || grow(list);
  if (has_room) {
    list->requests[list->count] = request;
    list->transfers[list->count++] = transfer;
  }
  unlock(list);
  return has_room;
}

static int deliver(kept *list, int index, const MPI_Status *status, int code) {
  ru_copies copies;
  ru_copies_begin(&copies);
  ru_transfer_deliver(list->transfers[index], status, code, &copies);
  if (!ru_copies_finish(&copies))
    ru_print_staging_error("MPI_Request_free", &copies.error);
  if (list->requests[index] != MPI_REQUEST_NULL) /* it is persistent */
    PMPI_Request_free(&list->requests[index]);
  ru_transfer_free(list->transfers[index]);
  list->transfers[index] = NULL;
  return copies.error.code;
}

static void remove_finished(kept *list) {
  int left = 0;
  for (int i = 0, count = list->count; i < count; i++)
    if (list->transfers[i]) {
      list->requests[left] = list->requests[i];
      list->transfers[left++] = list->transfers[i];
    }
  list->count = left;
}

RU_NOT_INLINED static int test_all(kept *list) {
  enum { AT_ONCE = 64 };
  int own_error = MPI_SUCCESS;
  lock(list);
  for (int first = 0; first < list->count; first += AT_ONCE) {
    MPI_Status statuses[AT_ONCE];
    int indices[AT_ONCE];
    int finished = 0;
    int code = PMPI_Testsome(MIN(AT_ONCE, list->count - first), list->requests + first, &finished,
                             indices, statuses);
    for (int i = 0; finished != MPI_UNDEFINED && i < finished; i++) {
      int error = deliver(list, first + indices[i], &statuses[i],
                          code == MPI_SUCCESS ? code : statuses[i].MPI_ERROR);
      own_error = error == MPI_SUCCESS ? own_error : error;
    }
  }
  remove_finished(list);
  unlock(list);
  return own_error;
}

int ru_deliver_freed_receives(void) {
  return receives.count > 0 ? test_all(&receives) : MPI_SUCCESS;
}

/* A send only holds memory, so it is enough to test them faster than the program can free them. */
void ru_reclaim_freed_sends(void) {
  enum { TESTS_FOR_EACH_CALL = 2 };
  static atomic_int tests_due;
  int count = sends.count;
  if (count == 0 || atomic_fetch_add(&tests_due, TESTS_FOR_EACH_CALL) + TESTS_FOR_EACH_CALL < count)
    return;
  tests_due = 0;
  test_all(&sends);
}

/* A matched receive has no communicator to go by, but it is sure to finish. */
static bool has_any_of(kept *list, MPI_Comm comm) {
  bool found = false;
  lock(list);
  for (int i = 0; i < list->count && !found; i++)
    found = list->transfers[i]->comm == comm || list->transfers[i]->comm == MPI_COMM_NULL;
  unlock(list);
  return found;
}

void ru_wait_for_freed_requests(MPI_Comm comm) {
  for (; has_any_of(&sends, comm) || has_any_of(&receives, comm); sched_yield()) {
    test_all(&sends);
    test_all(&receives);
  }
}

/* MPI finishes these by itself, and their pinned memory is never used again. */
static void abandon(kept *list) {
  lock(list);
  for (; list->count > 0; list->count--)
    PMPI_Request_free(&list->requests[list->count - 1]);
  unlock(list);
}

/* A receive may never be matched, so the wait has an end. */
void ru_finish_freed_requests(void) {
  const double longest_wait = 10;
  test_all(&sends);
  for (double began = ru_now(); receives.count > 0 && ru_now() - began < longest_wait;
       sched_yield())
    test_all(&receives);
  if (receives.count > 0)
    ru_print_abandoned_receive(longest_wait);
  abandon(&sends);
  abandon(&receives);
}
