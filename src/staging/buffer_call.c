#include "staging/buffer_call.h"

#include "staging/direct_calls.h"
#include "staging/freed_requests.h"
#include "staging/layer.h"
#include "staging/transfer_table.h"

static void keep_error(ru_buffer_call *call, int code) {
  if (call->own_error == MPI_SUCCESS)
    call->own_error = code;
}

/* ---- Before MPI's call ---- */

static bool stage_buffer(ru_buffer_call *call, ru_transfer *transfer, const ru_buffer_use *use,
                         const ru_buffer_location *location, ru_copies *copies) {
  if (!ru_is_on_device(location))
    return true;
  ru_staged_buffer *buffer = use->parameters == &call->send ? &transfer->send : &transfer->receive;
  if (!ru_stage_buffer(buffer, call, use, location, copies))
    return false;
  if (use->is_packed) { /* MPI gets only the part of the packed buffer that it needs */
    transfer->callers_position = ru_pointer_at(call->packed.position);
    ru_set_pointer(call->packed.position, &transfer->position);
    ru_set_number(call->packed.size, call->packed.width, 0, use->count);
  }
  return true;
}

/* The status must say "no bytes" if MPI refuses the call without touching it. */
static void provide_status(ru_buffer_call *call) {
  if (!call->status)
    return;
  if (*call->status == MPI_STATUS_IGNORE)
    *call->status = &call->transfer->status;
  **call->status = (MPI_Status){.MPI_ERROR = (*call->status)->MPI_ERROR};
}

static bool stage(ru_buffer_call *call, const ru_buffer_use uses[2], const ru_buffer_location at[2],
                  ru_watched_request *watched) {
  /* Reading a datatype takes time too. */
  ru_copies copies = {.began =
                          at[0].has_derived_type || at[1].has_derived_type ? ru_costs_clock() : 0};
  if (call->request)
    *call->request = MPI_REQUEST_NULL; /* it stays so if MPI refuses the call */
  ru_transfer *transfer = ru_transfer_create(call, watched);
  if (!transfer) {
    ru_watched_request_free(watched);
    ru_staging_lacks_memory(&copies.error);
  } else if (stage_buffer(call, transfer, &uses[0], &at[0], &copies) &&
             stage_buffer(call, transfer, &uses[1], &at[1], &copies)) {
    /* MPICH 4.0 reads the input of some persistent collectives here, and not when they start. */
    if (transfer->is_active || call->kind->is_collective)
      ru_transfer_load(transfer, &copies);
  }
  int error = ru_copies_end(&copies, call->name);
  if (error != MPI_SUCCESS || !transfer) {
    keep_error(call, error);
    ru_transfer_free(transfer);
    return false;
  }
  call->transfer = transfer;
  provide_status(call);
  _pthread_cleanup_push(&call->guard, ru_buffer_call_unwind, call);
  return true;
}

/* If this were inlined, calls on host memory would pay for its registers too. */
__attribute__((noinline)) static bool begin_by_use(ru_buffer_call *call, ru_buffer_location at[2],
                                                   const bool is_located[2]) {
  ru_buffer_use uses[2];
  ru_find_use(call, &uses[0], &uses[1]);
  for (int side = 0; side < 2; side++)
    if (!is_located[side] || uses[side].blocks == 0)
      ru_locate_buffer(call, &uses[side], &at[side]);
  /* Programs treat managed memory as the host's, where any collective leaves alone what it does not
   * fill. */
  if (at[1].memory.kind == RU_MANAGED_MEMORY && call->kind->is_collective && !call->kind->reduces &&
      uses[1].access == RU_IS_WRITTEN)
    ru_allow_short_blocks(&uses[1]);
  bool is_assumed = ru_current_plan()->check.is_assumed;
  bool can_be_staged = call->kind->family != RU_UNSTAGED;
  bool is_staged = !is_assumed && can_be_staged && !ru_goes_direct(call, &at[0], &at[1]);
  ru_watched_request *watched = ru_watching ? ru_watch_call(call, uses, at, is_staged) : NULL;
  static const ru_buffer_location on_host[2];
  if (is_staged || watched)
    return stage(call, uses, is_staged ? at : on_host, watched);
  if (is_assumed || can_be_staged)
    return true;
  bool is_admitted = ru_admit_unstaged(call, &at[0], &at[1]);
  keep_error(call, is_admitted ? MPI_SUCCESS : MPI_ERR_BUFFER);
  return is_admitted;
}

bool ru_buffer_call_begin(ru_buffer_call *call) {
  /* The program may know by other means than MPI that a freed receive has filled this buffer. */
  if (call->send.address || call->form == RU_BLOCKING || call->kind->is_collective)
    call->own_error = ru_deliver_freed_receives();
  bool is_watched = ru_watching;
  if (ru_current_plan()->check.is_assumed && !is_watched)
    return true;
  ru_buffer_location at[2];
  const bool is_located[] = {ru_locate_array(&call->send, &at[0]),
                             ru_locate_array(&call->receive, &at[1])};
  /* Finding out which buffers this rank uses would be most of what a call on host memory pays. */
  if (is_located[0] && is_located[1] && !ru_is_on_device(&at[0]) && !ru_is_on_device(&at[1]) &&
      !call->unstaged && !is_watched)
    return true;
  return begin_by_use(call, at, is_located);
}

/* ---- After it ---- */

static void advance_position(const ru_buffer_call *call, ru_transfer *transfer, ru_copies *copies) {
  size_t width = call->packed.width;
  int64_t bytes = ru_number_at(&transfer->position, width, 0);
  ru_set_number(transfer->callers_position, width, 0,
                ru_number_at(transfer->callers_position, width, 0) + bytes);
  if (call->kind->family == RU_PACK) {
    transfer->is_active = false;
    ru_copy_to_buffer(&transfer->receive, bytes, copies);
  }
}

/* MPI may give a request that finishes at once the same handle as others, which a different thread
 * could then be the first to wait for. So such a transfer ends here if it has bytes to deliver. */
static bool has_finished_at_once(const ru_buffer_call *call, const ru_transfer *transfer) {
  int done = 0;
  if (call->request && !transfer->is_persistent && !call->on.file &&
      ru_transfer_receives(transfer) && transfer->receive.length != RU_LENGTH_FROM_STATUS)
    PMPI_Request_get_status(*call->request, &done, MPI_STATUS_IGNORE);
  return done != 0;
}

static uint64_t key_of_call(const ru_buffer_call *call) {
  if (call->request)
    return ru_key_of_request(*call->request);
  return call->form == RU_SPLIT ? ru_key_of_file(*call->on.file)
                                : ru_key_of_attached(ru_pointer_at(call->receive.address));
}

/* MPICH 4.0 writes the root's block of MPI_Gather_init at once, and a start would load over it. */
static void deliver_early_bytes(ru_buffer_call *call, const ru_transfer *transfer) {
  ru_copies copies = {0};
  ru_copy_to_buffer(&transfer->receive, INT64_MAX, &copies);
  keep_error(call, ru_copies_end(&copies, call->name));
}

static void finish(ru_buffer_call *call, int code) {
  ru_transfer *transfer = call->transfer;
  call->transfer = NULL;
  _pthread_cleanup_pop(&call->guard, false);
  /* MPICH 5 reports success for a refused call once the program's error handler has returned. */
  if (call->request && *call->request == MPI_REQUEST_NULL)
    code = MPI_ERR_REQUEST;
  if (code == MPI_SUCCESS && call->form != RU_BLOCKING && !has_finished_at_once(call, transfer)) {
    if (transfer->is_persistent && transfer->receive.before)
      deliver_early_bytes(call, transfer);
    ru_table_put(transfer, key_of_call(call));
    return;
  }
  ru_copies copies = {0};
  if (transfer->callers_position && code == MPI_SUCCESS)
    advance_position(call, transfer, &copies);
  ru_transfer_deliver(transfer, call->status ? *call->status : &transfer->status, code, &copies);
  keep_error(call, ru_copies_end(&copies, call->name));
  ru_transfer_free(transfer);
}

int ru_buffer_call_end(ru_buffer_call *call, int code) {
  if (call->transfer)
    finish(call, code);
  if (call->form == RU_BLOCKING)
    keep_error(call, ru_deliver_freed_receives());
  ru_reclaim_freed_sends();
  return ru_layer_result(code, call->own_error, call->on);
}

void ru_buffer_call_unwind(void *call) {
  if (((ru_buffer_call *)call)->transfer)
    finish(call, RU_UNKNOWN_CODE);
  if (ru_watching)
    ru_watch_leave(&((ru_buffer_call *)call)->watch_guard);
}
