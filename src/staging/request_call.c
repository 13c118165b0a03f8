#include "staging/request_call.h"

#include "staging/freed_requests.h"
#include "staging/layer.h"
#include "staging/messages.h"
#include "staging/transfer_table.h"

#include <stdlib.h>
#include <string.h>

/* What a status's error field holds until MPI sets it. No MPI code is negative. */
enum { UNANSWERED = -1 };

static bool has_status_for_each(const ru_request_call *call) {
  return call->action == RU_FINISH_ALL || call->action == RU_FINISH_SOME;
}

static bool end_copies(ru_request_call *call, ru_copies *copies) {
  int error = ru_copies_end(copies, call->name);
  if (error != MPI_SUCCESS)
    call->own_error = error;
  return error == MPI_SUCCESS;
}

static ru_transfer *take(ru_request_call *call, int index) {
  ru_transfer *transfer = ru_table_take_claimed(&call->claim, index);
  if (transfer) {
    call->comm_of_transfer = transfer->comm;
    transfer->index = index;
    transfer->next = call->taken;
    call->taken = transfer;
  }
  return transfer;
}

/* One allocation holds the claim's handles, then statuses for a caller that ignores them, and then
 * the error fields of the caller's. */
static MPI_Status *own_statuses(const ru_request_call *call) {
  return (MPI_Status *)(call->claim.handles + call->count);
}

static int *callers_error_fields(const ru_request_call *call) {
  return (int *)(own_statuses(call) + call->count);
}

/* ---- Before MPI's call ---- */

static bool claim_requests(ru_request_call *call) {
  size_t statuses = has_status_for_each(call) ? (size_t)call->count : 1;
  if (ru_table_claim(&call->claim, call->requests, call->count,
                     statuses * (sizeof(MPI_Status) + sizeof(int))))
    return true;
  ru_staging_error error = {0};
  ru_staging_lacks_memory(&error);
  call->own_error = ru_report_staging_error(call->name, &error);
  return false;
}

/* Each answer starts as "not finished". If an error handler leaves the call, they are all that
 * tells which requests MPI has finished. */
static void prepare_answers(ru_request_call *call) {
  // NOLINTNEXTLINE(bugprone-branch-clone): the two constants differ in some MPI libraries
  if (*call->statuses == (has_status_for_each(call) ? MPI_STATUSES_IGNORE : MPI_STATUS_IGNORE))
    *call->statuses = memset(own_statuses(call), 0, sizeof(MPI_Status));
  if (call->done)
    *call->done = 0;
  if (call->action == RU_FINISH_ANY && call->indices)
    *call->indices = MPI_UNDEFINED;
  if (call->action != RU_FINISH_ALL)
    return;
  MPI_Status *statuses = *call->statuses;
  int *fields = callers_error_fields(call);
  for (int i = 0, count = call->count; i < count; i++) {
    fields[i] = statuses[i].MPI_ERROR;
    statuses[i].MPI_ERROR = UNANSWERED;
  }
}

/* Starting an active request is an error for MPI to report, and its memory is in use. */
static bool load(ru_request_call *call) {
  ru_copies copies = {0};
  ru_race_check *checks = NULL;
  for (int i = call->count - 1; i >= 0; i--) /* so that the list of them is in order */
    take(call, i);
  ru_table_release(&call->claim);
  for (ru_transfer *each = call->taken; each; each = each->next)
    ru_watch_start(call, each->watched, &checks);
  ru_watch_starts(call, checks);
  for (ru_transfer *each = call->taken; each; each = each->next)
    if (each->is_persistent && !each->is_active)
      ru_transfer_load(each, &copies);
  return end_copies(call, &copies);
}

/* Returns whether MPI is to free the request. */
static bool keep_if_active(ru_request_call *call) {
  ru_transfer *transfer = take(call, 0);
  ru_table_release(&call->claim);
  if (!transfer || !transfer->is_active)
    return true;
  call->taken = NULL;
  call->late_error = ru_keep_freed_request(transfer, call->requests[0]);
  call->requests[0] = MPI_REQUEST_NULL;
  return false;
}

static bool begin_with_table(ru_request_call *call) {
  if (call->action == RU_END_SPLIT &&
      (call->split = ru_table_take(ru_key_of_file(*call->on.file)))) {
    const ru_transfer *begun = call->split;
    ru_set_pointer(call->buffer,
                   (ru_transfer_receives(begun) ? &begun->receive : &begun->send)->host->bytes);
    _pthread_cleanup_push(&call->guard, ru_request_call_unwind, call);
  }
  if (call->requests && !claim_requests(call))
    return false;
  if (!call->claim.handles)
    return true;
  _pthread_cleanup_push(&call->guard, ru_request_call_unwind, call);
  if (!call->statuses)
    return call->action == RU_START ? load(call) : keep_if_active(call);
  prepare_answers(call);
  return true;
}

bool ru_request_call_begin(ru_request_call *call) {
  if (call->action == RU_START) /* as before any other send */
    call->late_error = ru_deliver_freed_receives();
  return ru_table_is_empty() || begin_with_table(call);
}

/* ---- After it ---- */

static void deliver(ru_request_call *call, int index, const MPI_Status *status, int code,
                    ru_copies *copies) {
  ru_transfer *transfer = NULL;
  if (code != UNANSWERED && ru_error_class(code) != MPI_ERR_PENDING &&
      (transfer = take(call, index)))
    ru_transfer_deliver(transfer, status, code, copies);
}

/* An error may also mean that MPI has refused the call. A request that has failed is freed, unless
 * it is persistent. */
static void deliver_one(ru_request_call *call, int code, ru_copies *copies) {
  bool is_done =
      call->requests[0] == MPI_REQUEST_NULL || (call->done ? *call->done : code == MPI_SUCCESS);
  ru_transfer *transfer = is_done || code != MPI_SUCCESS ? take(call, 0) : NULL;
  if (transfer && (is_done || transfer->is_persistent))
    ru_transfer_deliver(transfer, *call->statuses, code, copies);
}

static bool has_same_handles(const ru_request_call *call) {
  return memcmp((const void *)call->requests, (const void *)call->claim.handles,
                (size_t)call->count * sizeof(MPI_Request)) == 0;
}

/* MPI_Waitall must leave the statuses' error fields alone if it succeeds. */
static void deliver_all(ru_request_call *call, int code, ru_copies *copies) {
  MPI_Status *statuses = *call->statuses;
  const int *fields = callers_error_fields(call);
  bool errors_differ = ru_error_class(code) == MPI_ERR_IN_STATUS;
  bool has_answers = errors_differ || ((!call->done || *call->done) && code == MPI_SUCCESS);
  for (int i = 0, count = has_answers || !has_same_handles(call) ? call->count : 0; i < count; i++)
    if (has_answers || call->requests[i] == MPI_REQUEST_NULL)
      deliver(call, i, &statuses[i], errors_differ ? statuses[i].MPI_ERROR : MPI_SUCCESS, copies);
  for (int i = 0, count = statuses == own_statuses(call) ? 0 : call->count; i < count; i++)
    if (statuses[i].MPI_ERROR == UNANSWERED)
      statuses[i].MPI_ERROR = fields[i];
}

/* A handle that MPI has freed has finished, whatever the call reports. */
static void deliver_finished(ru_request_call *call, int code, ru_copies *copies) {
  const MPI_Status *statuses = *call->statuses;
  bool errors_differ = ru_error_class(code) == MPI_ERR_IN_STATUS;
  if (call->action == RU_FINISH_ALL)
    deliver_all(call, code, copies);
  if (call->action == RU_FINISH_ANY)
    deliver(call, call->indices ? *call->indices : -1, statuses, code, copies);
  if (call->action == RU_FINISH_ONE)
    deliver_one(call, code, copies);
  for (int i = 0; call->action == RU_FINISH_SOME && call->done && i < *call->done; i++)
    deliver(call, call->indices[i], &statuses[i], errors_differ ? statuses[i].MPI_ERROR : code,
            copies);
  /* Open MPI's MPI_Waitany reports one truncated receive, and frees the others without a word. */
  for (int i = 0; code != MPI_SUCCESS && i < call->count; i++)
    if (call->requests[i] == MPI_REQUEST_NULL && call->action == RU_FINISH_ANY)
      deliver(call, i, NULL, MPI_ERR_TRUNCATE, copies);
    else if (call->requests[i] == MPI_REQUEST_NULL)
      take(call, i);
}

/* The key is read again, since Open MPI may change a persistent request's handle at a start. */
static void put_back(const ru_request_call *call, ru_transfer *transfer, int code) {
  MPI_Request request = call->requests[transfer->index];
  /* A start that fails may have started some. If a receive was not, its status will be empty. */
  if (call->action == RU_START && !call->own_error &&
      (code == MPI_SUCCESS || transfer->receive.length == RU_LENGTH_FROM_STATUS))
    transfer->is_active = transfer->is_persistent && ru_transfer_is_staged(transfer);
  if (request == MPI_REQUEST_NULL) {
    ru_transfer_free(transfer);
    return;
  }
  ru_transfer_expect_more(transfer);
  ru_table_put(transfer, ru_key_of_request(request));
}

static void finish(ru_request_call *call, int code) {
  ru_copies copies = {0};
  if (ru_watching)
    ru_watch_leave(&call->watch_guard);
  _pthread_cleanup_pop(&call->guard, false);
  if (call->split)
    ru_transfer_deliver(call->split, NULL, code, &copies);
  else if (call->statuses)
    deliver_finished(call, code, &copies);
  ru_table_release(&call->claim);
  /* A freed receive may hold an older message for the buffer of one that would go early. */
  if (copies.has_queued && !ru_has_freed_receives())
    ru_early_deliver(&copies);
  end_copies(call, &copies);
  ru_transfer_free(call->split);
  call->split = NULL;
  while (call->taken) {
    ru_transfer *first = call->taken;
    call->taken = first->next;
    put_back(call, first, code);
  }
  free((void *)call->claim.handles);
  call->claim.handles = NULL;
}

static void give_back_attached(void *detached) {
  ru_transfer *attached = ru_table_take(ru_key_of_attached(ru_pointer_at(detached)));
  if (attached) // NOLINTNEXTLINE(performance-no-int-to-ptr)
    ru_set_pointer(detached, (void *)attached->receive.blocks[0].address);
  ru_transfer_free(attached);
}

int ru_request_call_end(ru_request_call *call, int code) {
  /* These come first, since one of them may be an older message for the same buffer. */
  if (call->action != RU_FREE && !call->late_error)
    call->late_error = ru_deliver_freed_receives();
  if (call->claim.handles || call->split)
    finish(call, code);
  if (call->action == RU_DETACH && code == MPI_SUCCESS)
    give_back_attached(call->buffer);
  if (call->own_error && !call->on.file && !ru_has_world())
    call->on.comm = &call->comm_of_transfer;
  ru_reclaim_freed_sends();
  return ru_layer_result(code, call->own_error ? call->own_error : call->late_error, call->on);
}

void ru_request_call_unwind(void *context) {
  ru_request_call *call = context;
  if (call->claim.handles || call->split)
    finish(call, has_status_for_each(call) ? MPI_ERR_IN_STATUS : RU_UNKNOWN_CODE);
}

int ru_cancel(int (*next)(MPI_Request *), MPI_Request *request) {
  if (request && !ru_table_is_empty())
    ru_table_cancel(*request);
  return next(request);
}
