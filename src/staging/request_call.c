#include "staging/request_call.h"

#include "base/text.h"
#include "staging/call_end.h"
#include "staging/freed_requests.h"
#include "staging/transfer_table.h"

#include <stdlib.h>

static bool has_status_for_each(const ru_request_call *call) {
  return call->action == RU_FINISH_ALL || call->action == RU_FINISH_SOME;
}

static bool finish_copies(ru_request_call *call, ru_copies *copies) {
  if (ru_copies_finish(copies))
    return true;
  ru_print_staging_error(call->name, &copies->error);
  call->own_error = copies->error.code;
  return false;
}

static bool lacks_memory(ru_request_call *call) {
  ru_copies none;
  ru_copies_begin(&none);
  ru_staging_lacks_memory(&none.error);
  return finish_copies(call, &none);
}

/* ---- Before MPI's call ---- */

static bool load(ru_request_call *call) {
  ru_copies copies;
  ru_copies_begin(&copies);
  /* Starting an active request is an error for MPI to report, and its memory is in use. */
  for (int i = 0; i < call->count; i++)
    if (call->transfers[i] && !call->transfers[i]->is_active &&
        !ru_transfer_load(call->transfers[i], &copies))
      break;
  return finish_copies(call, &copies);
}

static bool keep_if_active(ru_request_call *call) {
  if (!call->few_transfers[0]->is_active)
    return true;
  if (!ru_keep_freed_request(call->few_transfers[0], call->requests[0]))
    return lacks_memory(call);
  call->requests[0] = MPI_REQUEST_NULL;
  call->transfers = NULL;
  return false;
}

static bool provide_statuses(ru_request_call *call) {
  bool for_each = has_status_for_each(call);
  // NOLINTNEXTLINE(bugprone-branch-clone): the two constants differ in some MPI libraries
  if (*call->statuses != (for_each ? MPI_STATUSES_IGNORE : MPI_STATUS_IGNORE))
    return true;
  if (!for_each || call->count <= RU_COUNT(call->few_statuses)) {
    *call->statuses = call->few_statuses;
    return true;
  }
  *call->statuses = call->own_statuses = malloc((size_t)call->count * sizeof(MPI_Status));
  return call->own_statuses || lacks_memory(call);
}

static void begin_end_of_split(ru_request_call *call) {
  ru_transfer *transfer = call->few_transfers[0] = ru_table_take(ru_key_of_file(*call->file));
  if (transfer)
    ru_set_pointer(call->buffer, transfer->receives ? transfer->buffers->receive.pinned.bytes
                                                    : transfer->buffers->send.pinned.bytes);
}

RU_INLINES_ITS_CALLS bool ru_request_call_begin(ru_request_call *call) {
  if (call->action != RU_FREE && (call->own_error = ru_deliver_freed_receives()))
    return false;
  if (ru_table_is_empty())
    return true;
  if (call->action == RU_END_SPLIT)
    begin_end_of_split(call);
  if (call->count <= 0 || !call->requests)
    return true;
  ru_transfer **transfers = call->count <= RU_COUNT(call->few_transfers)
                                ? call->few_transfers
                                : malloc((size_t)call->count * sizeof(ru_transfer *));
  if (!transfers)
    return lacks_memory(call);
  if (!ru_table_take_each(call->requests, call->count, transfers)) {
    if (transfers != call->few_transfers)
      free((void *)transfers);
    return true;
  }
  call->transfers = transfers;
  if (call->action == RU_START)
    return load(call);
  return call->action == RU_FREE ? keep_if_active(call) : provide_statuses(call);
}

/* ---- After it ---- */

static void deliver(const ru_request_call *call, int index, const MPI_Status *status, int code,
                    ru_copies *copies) {
  if (index >= 0 && index < call->count && call->transfers[index])
    ru_transfer_deliver(call->transfers[index], status, code, copies);
}

static void deliver_finished(const ru_request_call *call, int code, ru_copies *copies) {
  const MPI_Status *statuses = *call->statuses;
  int error_class = ru_error_class(code);
  bool is_done = !call->done || *call->done;
  if (!has_status_for_each(call)) {
    /* After any other error nothing is delivered, and the index may be unset. */
    if (error_class == MPI_SUCCESS ? is_done : error_class == MPI_ERR_TRUNCATE)
      deliver(call, call->indices ? *call->indices : 0, statuses, code, copies);
    else if (error_class != MPI_SUCCESS && call->count == 1)
      deliver(call, 0, statuses, code, copies);
    return;
  }
  bool errors_differ = error_class == MPI_ERR_IN_STATUS;
  if (!errors_differ && (error_class != MPI_SUCCESS || !is_done))
    return;
  int finished = call->indices && call->done ? *call->done : call->count;
  for (int i = 0; finished != MPI_UNDEFINED && i < finished; i++) {
    int own_code = errors_differ ? statuses[i].MPI_ERROR : MPI_SUCCESS;
    if (ru_error_class(own_code) != MPI_ERR_PENDING)
      deliver(call, call->indices ? call->indices[i] : i, &statuses[i], own_code, copies);
  }
}

static void finish(ru_request_call *call, int code) {
  if (call->action >= RU_FINISH_ONE && call->own_error == MPI_SUCCESS) {
    ru_copies copies;
    ru_copies_begin(&copies);
    deliver_finished(call, code, &copies);
    finish_copies(call, &copies);
  }
  /* Backwards, so that each message of the next step gets the memory that it had in this one. */
  for (int i = call->count - 1; i >= 0; i--) {
    ru_transfer *transfer = call->transfers[i];
    if (transfer && call->action == RU_START && code == MPI_SUCCESS && !call->own_error)
      transfer->is_active = true;
    if (transfer && call->requests[i] == MPI_REQUEST_NULL) {
      ru_transfer_free(transfer);
      call->transfers[i] = NULL;
    }
  }
  /* The keys are read again, since Open MPI may change a persistent request's handle at a start. */
  ru_table_put_each(call->requests, call->count, call->transfers);
  if (call->transfers != call->few_transfers)
    free((void *)call->transfers);
  free(call->own_statuses);
}

static void finish_split(ru_request_call *call, int code) {
  ru_copies copies;
  ru_copies_begin(&copies);
  ru_transfer_deliver(call->few_transfers[0], NULL, code, &copies);
  finish_copies(call, &copies);
  ru_transfer_free(call->few_transfers[0]);
}

RU_INLINES_ITS_CALLS int ru_request_call_end(ru_request_call *call, int code) {
  if (call->transfers)
    finish(call, code);
  else if (call->action == RU_END_SPLIT && call->few_transfers[0])
    finish_split(call, code);
  return ru_end_call(code, call->own_error, call->action != RU_FREE,
                     (ru_error_target){.file = call->file});
}
