/* Whether a call is staged, and what goes before and after MPI's part of it. */
#include "staging/mpi_call.h"

#include "base/text.h"
#include "staging/buffer_location.h"
#include "staging/call_end.h"
#include "staging/freed_requests.h"
#include "staging/transfer_table.h"

#include <stdlib.h>

/* ---- Before MPI's call ---- */

static bool has_all(unsigned passed, unsigned needed) {
  return (passed & needed) == needed;
}

static bool has_device_memory(const ru_mpi_call *call) {
  for (int i = 0; i < RU_COUNT(call->unstaged); i++)
    if (call->unstaged[i] && ru_device_locate(call->unstaged[i]).device >= 0)
      return true;
  ru_call_use use;
  ru_find_use(call, &use);
  ru_buffer_location send;
  ru_buffer_location receive;
  ru_locate_buffer(call, &use.send, 0, &send);
  ru_locate_buffer(call, &use.receive, 0, &receive);
  return send.memory.device >= 0 || receive.memory.device >= 0;
}

RU_NOT_INLINED static bool admit_unstaged(ru_mpi_call *call, ru_staging_plan plan) {
  if (has_all(plan.direct, ru_paths_of_call(call, plan)) || !has_device_memory(call))
    return true;
  bool is_refused =
      plan.unable & (call->shape == RU_OTHER_UNSTAGED ? RU_P2P_PATHS : RU_ONE_SIDED_PATHS);
  ru_print_unstaged_call(call->name, is_refused);
  if (is_refused)
    call->own_error = MPI_ERR_BUFFER;
  return !is_refused;
}

static bool is_proven(ru_staging_plan plan, ru_pointer_info memory, unsigned needed) {
  return has_all(memory.is_from_pool ? plan.direct_for_pool : plan.direct, needed);
}

static bool passes(const ru_mpi_call *call, ru_staging_plan plan, ru_pointer_info memory,
                   unsigned needed) {
  if (is_proven(plan, memory, needed))
    return true;
  if (has_all(plan.direct, needed))
    ru_print_staged_pool(call->name);
  return false;
}

/* Of the calls with one buffer on the host and one on the device, the check has tried only
 * messages, and packing from device data. */
static bool is_untried_mix(const ru_mpi_call *call, const ru_buffer_location at[2]) {
  if (call->shape <= RU_REPLACE || (at[0].memory.device < 0) == (at[1].memory.device < 0))
    return false;
  int on_host_side = at[0].memory.device < 0 ? 0 : 1;
  return at[on_host_side].has_data && call->shape != (on_host_side == 0 ? RU_UNPACK : RU_PACK);
}

static bool goes_direct(const ru_mpi_call *call, const ru_call_use *use,
                        const ru_buffer_location at[2], ru_staging_plan plan) {
  if (at[0].memory.device < 0 && at[1].memory.device < 0)
    return true;
  unsigned paths = is_untried_mix(call, at) ? RU_NEVER_TRIED : ru_paths_of_call(call, plan);
  unsigned for_derived = use->is_reduction ? RU_NEVER_TRIED : RU_DERIVED_PATHS;
  for (int side = 0; side < 2; side++)
    if (at[side].memory.device >= 0 &&
        (!passes(call, plan, at[side].memory,
                 paths | (at[side].has_derived_type ? for_derived : 0)) ||
         ru_misleads_mpi(side == 0 ? &use->send : &use->receive, &at[side])))
      return false;
  return true;
}

/* Finding out which buffers this rank uses is the slow part, and for most calls it cannot matter.
 */
static bool goes_direct_whatever_is_used(const ru_mpi_call *call, const ru_buffer_location at[2],
                                         ru_staging_plan plan) {
  if (at[0].memory.device < 0 && at[1].memory.device < 0)
    return true;
  unsigned paths = ru_paths_of_call(call, plan);
  for (int side = 0; side < 2; side++)
    if (at[side].has_data &&
        (at[side].memory.device < 0 || !is_proven(plan, at[side].memory, paths)))
      return false;
  return true;
}

/* Where the data starts within this buffer: at the position if it is the packed one. */
static int64_t start_within(const ru_mpi_call *call, const ru_buffer_use *use) {
  bool packs = call->shape == RU_PACK || call->shape == RU_PACK_EXTERNAL;
  if (!call->packed.size || use->blocks == 0 ||
      use->parameters != (packs ? &call->receive : &call->send))
    return -1;
  return ru_number_at(ru_pointer_at(call->packed.position), call->packed.width, 0);
}

static bool stage_buffer(ru_mpi_call *call, const ru_buffer_use *use, ru_staged_buffer *buffer,
                         ru_copies *copies) {
  if (buffer->device < 0)
    return true;
  int *neighbours = NULL;
  if (use->is_by_neighbour) {
    neighbours = ru_list_neighbours(*call->comm, use->parameters == &call->receive);
    if (!neighbours)
      return ru_staging_lacks_memory(&copies->error);
  }
  int64_t start = start_within(call, use);
  bool staged = ru_stage_buffer(buffer, use, neighbours, start < 0 ? 0 : start, copies);
  free(neighbours);
  if (staged && start >= 0) { /* MPI gets only the part of the packed buffer that it needs */
    call->transfer->buffers->callers_position = ru_pointer_at(call->packed.position);
    ru_set_pointer(call->packed.position, &call->transfer->buffers->position);
    ru_set_number(call->packed.size, call->packed.width, 0, use->count);
  }
  return staged;
}

/* Returns whether the transfer, which may be NULL, is ready for MPI. */
static bool load_transfer(ru_mpi_call *call, ru_copies *copies) {
  ru_transfer *transfer = call->transfer;
  if (transfer && copies->error.code == MPI_SUCCESS) {
    transfer->comm = call->comm ? *call->comm : MPI_COMM_NULL;
    transfer->is_active = call->form != RU_PERSISTENT && ru_transfer_load(transfer, copies);
    if (call->status && *call->status == MPI_STATUS_IGNORE)
      *call->status = &call->own_status;
  }
  if (ru_copies_finish(copies))
    return true;
  ru_print_staging_error(call->name, &copies->error);
  call->own_error = copies->error.code;
  ru_transfer_free(transfer);
  call->transfer = NULL;
  return false;
}

static bool stage(ru_mpi_call *call, const ru_call_use *use, const ru_buffer_location at[2]) {
  ru_copies copies;
  ru_copies_begin(&copies);
  call->transfer = ru_transfer_of_buffers(at[0].memory.device, at[1].memory.device, &copies);
  if (call->transfer) {
    ru_staged_buffers *buffers = call->transfer->buffers;
    buffers->send.keeps_gaps = buffers->receive.keeps_gaps = use->is_reduction;
    call->transfer->goes_by_status = use->goes_by_status;
    (void)(stage_buffer(call, &use->send, &buffers->send, &copies) &&
           stage_buffer(call, &use->receive, &buffers->receive, &copies));
    call->transfer->receives = buffers->receive.block_count > 0;
  }
  return load_transfer(call, &copies);
}

/* Most calls are one message of a predefined type, which needs no description of its blocks. */
static bool begin_simple_message(ru_mpi_call *call, const ru_layout *layout, ru_staging_plan plan) {
  bool sends = call->shape == RU_SEND;
  const ru_buffer_parameters *given = sends ? &call->send : &call->receive;
  if (given->count <= 0 || (sends ? call->to : call->from) == MPI_PROC_NULL)
    return true;
  ru_pointer_info memory = ru_device_locate(ru_pointer_at(given->address));
  if (memory.device < 0 || passes(call, plan, memory, ru_paths_of_call(call, plan)))
    return true;
  ru_copies copies;
  ru_copies_begin(&copies);
  call->transfer = ru_transfer_of_array(given, given->count * layout->strips.bytes, memory.device,
                                        !sends, &copies);
  return load_transfer(call, &copies);
}

RU_NOT_INLINED static bool begin_by_use(ru_mpi_call *call, ru_buffer_location at[2],
                                        bool is_located, ru_staging_plan plan) {
  ru_call_use use;
  ru_find_use(call, &use);
  for (int side = 0; side < 2; side++) {
    const ru_buffer_use *buffer = side == 0 ? &use.send : &use.receive;
    int64_t start = start_within(call, buffer);
    if (!is_located || buffer->blocks == 0) /* an unused buffer takes no second query */
      ru_locate_buffer(call, buffer, start < 0 ? 0 : start, &at[side]);
  }
  return goes_direct(call, &use, at, plan) || stage(call, &use, at);
}

static bool begin_any_call(ru_mpi_call *call, ru_staging_plan plan) {
  ru_buffer_location at[2];
  bool is_located = ru_locate_plain_arrays(call, at);
  return (is_located && goes_direct_whatever_is_used(call, at, plan)) ||
         begin_by_use(call, at, is_located, plan);
}

static bool only_posts_a_receive(const ru_mpi_call *call) {
  return call->shape == RU_RECEIVE && call->form != RU_BLOCKING;
}

RU_INLINES_ITS_CALLS bool ru_mpi_call_begin(ru_mpi_call *call) {
  /* The program may know from a call that is not wrapped that a freed receive is done. */
  if (!only_posts_a_receive(call) && (call->own_error = ru_deliver_freed_receives()))
    return false;
  ru_staging_plan plan = ru_layer_plan();
  if (plan.direct & RU_NEVER_TRIED)
    return true; /* RUNUP_DEVICE_MPI=assume */
  ru_layout *layout = NULL;
  if (call->shape == RU_SEND || call->shape == RU_RECEIVE)
    layout = ru_known_predefined(*(call->shape == RU_SEND ? call->send.type : call->receive.type));
  if (layout)
    return begin_simple_message(call, layout, plan);
  return call->shape >= RU_ONE_SIDED ? admit_unstaged(call, plan) : begin_any_call(call, plan);
}

/* ---- After it ---- */

RU_NOT_INLINED static void deliver_packed(const ru_mpi_call *call, ru_copies *copies) {
  ru_staged_buffers *buffers = call->transfer->buffers;
  size_t width = call->packed.width;
  if (!buffers->callers_position)
    return;
  int64_t bytes = ru_number_at(&buffers->position, width, 0);
  ru_set_number(buffers->callers_position, width, 0,
                ru_number_at(buffers->callers_position, width, 0) + bytes);
  if (call->shape == RU_PACK || call->shape == RU_PACK_EXTERNAL) {
    call->transfer->is_active = false;
    ru_copy_from_pinned(&buffers->receive, bytes, copies);
  }
}

/* MPI may give a request that finishes at once the same handle as others, which a different thread
 * could then be the first to wait for. So such a transfer ends here if it has bytes to deliver. */
static bool has_finished_at_once(const ru_mpi_call *call) {
  const ru_transfer *transfer = call->transfer;
  int done = 0;
  if (call->form == RU_NONBLOCKING && !transfer->goes_by_status && !call->file &&
      transfer->receives)
    PMPI_Request_get_status(*call->request, &done, MPI_STATUS_IGNORE);
  return done != 0;
}

static void finish(ru_mpi_call *call, int code) {
  ru_transfer *transfer = call->transfer;
  if (code == MPI_SUCCESS && call->form != RU_BLOCKING && !has_finished_at_once(call)) {
    ru_table_put(transfer, call->form == RU_SPLIT ? ru_key_of_file(*call->file)
                                                  : ru_key_of_request(*call->request));
    return;
  }
  ru_copies copies;
  ru_copies_begin(&copies);
  if (call->packed.size && code == MPI_SUCCESS)
    deliver_packed(call, &copies);
  ru_transfer_deliver(transfer, call->status ? *call->status : &call->own_status, code, &copies);
  if (!ru_copies_finish(&copies)) {
    ru_print_staging_error(call->name, &copies.error);
    call->own_error = copies.error.code;
  }
  ru_transfer_free(transfer);
}

RU_INLINES_ITS_CALLS int ru_mpi_call_end(ru_mpi_call *call, int code) {
  if (call->transfer)
    finish(call, code);
  return ru_end_call(code, call->own_error, call->form == RU_BLOCKING,
                     (ru_error_target){call->comm, call->file, call->window});
}
