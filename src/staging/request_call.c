#include "staging/request_call.h"

#include "staging/freed_requests.h"
#include "staging/layer.h"
#include "staging/messages.h"
#include "staging/transfer_table.h"

#include <stdlib.h>

static bool finish_copies(ru_request_call *call, ru_copies *copies) {
  bool has_copied = ru_copies_finish(copies);
  if (!has_copied)
    call->own_error = ru_report_staging_error(call->name, &copies->error);
  return has_copied;
}

static bool has_status_for_each(const ru_request_call *call) {
  return call->action == RU_FINISH_ALL || call->action == RU_FINISH_SOME;
}

/* ---- Before MPI's call ---- */

/* One allocation holds a transfer or NULL for each request, and room for as many statuses. */
static bool take_transfers(ru_request_call *call, ru_copies *copies) {
  for (int i = 0; call->requests && i < call->count; i++) {
    uint64_t key = ru_key_of_request(call->requests[i]);
    ru_transfer *transfer = call->requests[i] == MPI_REQUEST_NULL ? NULL : ru_table_take(key);
    if (!transfer)
      continue;
    call->comm_of_transfer = transfer->comm;
    if (!call->transfers &&
        !(call->transfers =
              calloc((size_t)call->count, sizeof(ru_transfer *) + sizeof(MPI_Status)))) {
      ru_table_put(transfer, key);
      return ru_staging_lacks_memory(&copies->error);
    }
    call->transfers[i] = transfer;
  }
  if (call->transfers)
    _pthread_cleanup_push(&call->guard, ru_request_call_unwind, call);
  return call->transfers != NULL;
}

/* Starting an active request is an error for MPI to report, and its memory is in use. */
static void load(const ru_request_call *call, ru_copies *copies) {
  for (int i = 0; i < call->count; i++)
    if (call->transfers[i] && call->transfers[i]->is_persistent && !call->transfers[i]->is_active)
      ru_transfer_load(call->transfers[i], copies);
}

/* Each answer starts as "not finished". If an error handler leaves the call, they are all that
 * tells which requests MPI has finished. */
static void prepare_answers(ru_request_call *call) {
  // NOLINTNEXTLINE(bugprone-branch-clone): the two constants differ in some MPI libraries
  if (*call->statuses == (has_status_for_each(call) ? MPI_STATUSES_IGNORE : MPI_STATUS_IGNORE))
    *call->statuses = (MPI_Status *)(call->transfers + call->count);
  if (call->done)
    *call->done = 0;
  if (call->action == RU_FINISH_ANY && call->indices)
    *call->indices = MPI_UNDEFINED;
  for (int i = 0; call->action == RU_FINISH_ALL && i < call->count; i++)
    if (call->transfers[i]) {
      call->transfers[i]->callers_error_field = (*call->statuses)[i].MPI_ERROR;
      (*call->statuses)[i].MPI_ERROR = MPI_ERR_PENDING;
    }
}

bool ru_request_call_begin(ru_request_call *call) {
  if (call->action == RU_START) /* as before any other send */
    call->late_error = ru_deliver_freed_receives();
  if (ru_table_is_empty())
    return true;
  if (call->action == RU_END_SPLIT &&
      (call->split = ru_table_take(ru_key_of_file(*call->on.file)))) {
    const ru_transfer *begun = call->split;
    ru_set_pointer(call->buffer,
                   (ru_transfer_receives(begun) ? &begun->receive : &begun->send)->host->bytes);
    _pthread_cleanup_push(&call->guard, ru_request_call_unwind, call);
  }
  ru_copies copies = {0};
  if (!take_transfers(call, &copies))
    return finish_copies(call, &copies);
  if (call->statuses)
    prepare_answers(call);
  if (call->action == RU_START)
    load(call, &copies);
  if (call->action == RU_FREE && call->transfers[0]->is_active) {
    call->late_error = ru_keep_freed_request(call->transfers[0], call->requests[0]);
    call->transfers[0] = NULL;
    call->requests[0] = MPI_REQUEST_NULL;
    return false;
  }
  return finish_copies(call, &copies);
}

/* ---- After it ---- */

static void deliver(const ru_request_call *call, int index, const MPI_Status *status, int code,
                    ru_copies *copies) {
  if (index >= 0 && index < call->count && call->transfers[index] &&
      ru_error_class(code) != MPI_ERR_PENDING)
    ru_transfer_deliver(call->transfers[index], status, code, copies);
}

/* A handle that MPI has freed has finished, whatever the call reports. */
static void deliver_finished(const ru_request_call *call, int code, ru_copies *copies) {
  const MPI_Status *statuses = *call->statuses;
  bool errors_differ = ru_error_class(code) == MPI_ERR_IN_STATUS;
  bool is_done = !call->done || *call->done;
  if (call->action == RU_FINISH_ANY)
    deliver(call, call->indices ? *call->indices : -1, statuses, code, copies);
  if (call->action == RU_FINISH_ONE &&
      (is_done || code != MPI_SUCCESS || call->requests[0] == MPI_REQUEST_NULL))
    deliver(call, 0, statuses, code, copies);
  for (int i = 0; call->action == RU_FINISH_ALL && i < call->count; i++)
    if (errors_differ || (is_done && code == MPI_SUCCESS) || call->requests[i] == MPI_REQUEST_NULL)
      deliver(call, i, &statuses[i], errors_differ ? statuses[i].MPI_ERROR : MPI_SUCCESS, copies);
  for (int i = 0; call->action == RU_FINISH_SOME && call->done && i < *call->done; i++)
    deliver(call, call->indices[i], &statuses[i], errors_differ ? statuses[i].MPI_ERROR : code,
            copies);
  /* Open MPI's MPI_Waitany reports one truncated receive, and frees the others without a word. */
  for (int i = 0; call->action == RU_FINISH_ANY && code != MPI_SUCCESS && i < call->count; i++)
    if (call->requests[i] == MPI_REQUEST_NULL)
      deliver(call, i, NULL, MPI_ERR_TRUNCATE, copies);
}

/* The keys are read again, since Open MPI may change a persistent request's handle at a start. */
static void put_back_transfers(ru_request_call *call, int code) {
  for (int i = 0; i < call->count; i++) {
    ru_transfer *transfer = call->transfers[i];
    if (!transfer)
      continue;
    /* A start that fails may have started some. If a receive was not, its status will be empty. */
    if (call->action == RU_START && !call->own_error &&
        (code == MPI_SUCCESS || transfer->receive.length == RU_LENGTH_FROM_STATUS))
      transfer->is_active = transfer->is_persistent;
    if (call->action == RU_FINISH_ALL && code == MPI_SUCCESS &&
        (*call->statuses)[i].MPI_ERROR == MPI_ERR_PENDING)
      (*call->statuses)[i].MPI_ERROR = transfer->callers_error_field;
    if (call->requests[i] == MPI_REQUEST_NULL) {
      ru_transfer_free(transfer);
      continue;
    }
    ru_transfer_expect_more(transfer);
    ru_table_put(transfer, ru_key_of_request(call->requests[i]));
  }
  free((void *)call->transfers);
  call->transfers = NULL;
}

static void finish(ru_request_call *call, int code) {
  ru_copies copies = {0};
  _pthread_cleanup_pop(&call->guard, false);
  if (call->split)
    ru_transfer_deliver(call->split, NULL, code, &copies);
  else if (call->statuses)
    deliver_finished(call, code, &copies);
  finish_copies(call, &copies);
  ru_transfer_free(call->split);
  call->split = NULL;
  if (call->transfers)
    put_back_transfers(call, code);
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
  if (call->transfers || call->split)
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
  if (call->transfers || call->split)
    finish(call, has_status_for_each(call) ? MPI_ERR_IN_STATUS : RU_UNKNOWN_CODE);
}
