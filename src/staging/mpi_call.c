/* Whether a call is staged, and what goes before and after MPI's part of it. */
#include "staging/mpi_call.h"

#include "base/text.h"
#include "staging/freed_requests.h"
#include "staging/transfer_table.h"
#include "staging/type_contents.h"

#include <stdlib.h>

/* ---- Where a buffer lies ---- */

typedef struct location {
  ru_pointer_info memory;
  bool has_data, has_derived_type;
  uintptr_t first_byte; /* 0 if the buffer is MPI_BOTTOM */
} location;

static const ru_pointer_info on_host = {.device = -1};

static ru_pointer_info locate(uintptr_t address) {
  return ru_device_locate((const void *)address); // NOLINT(performance-no-int-to-ptr)
}

/* A type for MPI_BOTTOM can join host variables and device arrays, so each part is looked up. */
static ru_pointer_info locate_parts(const ru_buffer_use *use, int block) {
  ru_staging_error ignored;
  ignored.code = MPI_SUCCESS;
  ru_layout *layout = ru_layout_acquire(ru_block_type(use, block), &ignored);
  ru_pointer_info found = on_host;
  for (size_t i = 0; layout && i < layout->strips.count && found.device < 0; i++)
    found = locate(ru_block_address(use, block, layout->extent) +
                   (uintptr_t)layout->strips.at[i].offset);
  ru_layout_release(layout);
  return found;
}

/* Any other buffer is one variable, so its first byte stands for all of it. */
static location locate_buffer(const ru_buffer_use *use, int64_t start) {
  location found = {.memory = on_host};
  for (int block = 0; block < use->blocks && found.memory.device < 0; block++) {
    if (ru_block_count(use, block) <= 0 || ru_block_type(use, block) == MPI_DATATYPE_NULL)
      continue;
    MPI_Datatype type = ru_block_type(use, block);
    const ru_buffer_parameters *given = use->parameters;
    found.has_data = true;
    found.has_derived_type = given->types || !ru_type_is_predefined(type);
    if (ru_pointer_at(given->address) == MPI_BOTTOM) {
      found.memory = locate_parts(use, block);
      continue;
    }
    MPI_Aint first_byte = 0;
    MPI_Aint extent = 0;
    MPI_Aint other = 1;
    if (found.has_derived_type)
      PMPI_Type_get_true_extent(type, &first_byte, &other);
    if (other == 0)
      continue; /* the type has no data */
    if (given->offsets)
      PMPI_Type_get_extent(type, &other, &extent);
    found.first_byte = ru_block_address(use, block, extent) + (uintptr_t)(first_byte + start);
    found.memory = locate(found.first_byte);
    break;
  }
  return found;
}

/* ---- Before MPI's call ---- */

static bool has_all(unsigned passed, unsigned needed) {
  return (passed & needed) == needed;
}

static bool admit_unstaged(ru_mpi_call *call, ru_staging_plan plan) {
  bool is_one_sided = call->shape == RU_ONE_SIDED;
  if (has_all(plan.direct, is_one_sided ? RU_ONE_SIDED_PATHS : RU_NEVER_TRIED))
    return true;
  for (int i = 0; i < RU_COUNT(call->unstaged); i++) {
    if (!call->unstaged[i] || ru_device_locate(call->unstaged[i]).device < 0)
      continue;
    bool is_refused = plan.unable & (is_one_sided ? RU_ONE_SIDED_PATHS : RU_P2P_PATHS);
    ru_print_unstaged_call(call->name, is_refused);
    call->own_error = is_refused ? MPI_ERR_BUFFER : MPI_SUCCESS;
    return !is_refused;
  }
  return true;
}

/* Open MPI takes a buffer for host memory unless the pointer itself is on the device. A datatype
 * can put its data far from the pointer, as one for MPI_BOTTOM does. */
static bool misleads_mpi(const ru_buffer_use *use, location buffer) {
  uintptr_t pointer = (uintptr_t)ru_pointer_at(use->parameters->address);
  return !buffer.first_byte || (buffer.has_derived_type && pointer != buffer.first_byte &&
                                locate(pointer).device != buffer.memory.device);
}

static bool goes_direct(const ru_mpi_call *call, const ru_call_use *use, const ru_buffer_use *side,
                        location buffer, ru_staging_plan plan) {
  if (buffer.memory.device < 0)
    return true;
  unsigned needed = use->paths;
  if (buffer.has_derived_type)
    needed |= use->is_reduction ? RU_NEVER_TRIED : RU_DERIVED_PATHS;
  if (has_all(buffer.memory.is_from_pool ? plan.direct_for_pool : plan.direct, needed))
    return !misleads_mpi(side, buffer);
  if (has_all(plan.direct, needed))
    ru_print_staged_pool(call->name);
  return false;
}

/* Of the calls with one buffer on the host and one on the device, the check has tried only
 * messages, and packing from device data. */
static bool is_untried_mix(const ru_mpi_call *call, const location at[2]) {
  if (call->shape <= RU_REPLACE || (at[0].memory.device < 0) == (at[1].memory.device < 0))
    return false;
  int on_host_side = at[0].memory.device < 0 ? 0 : 1;
  return at[on_host_side].has_data && call->shape != (on_host_side == 0 ? RU_UNPACK : RU_PACK);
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
    call->transfer->callers_position = ru_pointer_at(call->packed.position);
    ru_set_pointer(call->packed.position, &call->transfer->position);
    ru_set_number(call->packed.size, call->packed.width, 0, use->count);
  }
  return staged;
}

static bool stage(ru_mpi_call *call, const ru_call_use *use, location send, location receive) {
  ru_copies copies;
  ru_copies_begin(&copies);
  ru_transfer *transfer = call->transfer = malloc(sizeof *transfer);
  if (transfer) {
    *transfer =
        (ru_transfer){.send = {.device = send.memory.device, .keeps_gaps = use->is_reduction},
                      .receive = {.device = receive.memory.device, .keeps_gaps = use->is_reduction},
                      .goes_by_status = use->goes_by_status,
                      .is_persistent = call->form == RU_PERSISTENT};
    transfer->is_active = stage_buffer(call, &use->send, &transfer->send, &copies) &&
                          stage_buffer(call, &use->receive, &transfer->receive, &copies) &&
                          !transfer->is_persistent && ru_transfer_load(transfer, &copies);
    if (call->status && *call->status == MPI_STATUS_IGNORE)
      *call->status = &transfer->status;
  } else {
    ru_staging_lacks_memory(&copies.error);
  }
  if (ru_copies_finish(&copies))
    return true;
  ru_print_staging_error(call->name, &copies.error);
  call->own_error = copies.error.code;
  ru_transfer_free(transfer);
  call->transfer = NULL;
  return false;
}

bool ru_mpi_call_begin(ru_mpi_call *call) {
  ru_staging_plan plan = ru_layer_plan();
  if (call->shape >= RU_ONE_SIDED)
    return admit_unstaged(call, plan);
  if (plan.direct & RU_NEVER_TRIED)
    return true; /* RUNUP_DEVICE_MPI=assume */
  ru_call_use use;
  ru_find_use(call, plan, &use);
  location at[2];
  for (int side = 0; side < 2; side++) {
    const ru_buffer_use *buffer = side == 0 ? &use.send : &use.receive;
    int64_t start = start_within(call, buffer);
    at[side] = locate_buffer(buffer, start < 0 ? 0 : start);
  }
  if (is_untried_mix(call, at))
    use.paths |= RU_NEVER_TRIED;
  return (goes_direct(call, &use, &use.send, at[0], plan) &&
          goes_direct(call, &use, &use.receive, at[1], plan)) ||
         stage(call, &use, at[0], at[1]);
}

/* ---- After it ---- */

static void deliver_packed(const ru_mpi_call *call, ru_copies *copies) {
  ru_transfer *transfer = call->transfer;
  size_t width = call->packed.width;
  int64_t bytes = ru_number_at(&transfer->position, width, 0);
  ru_set_number(transfer->callers_position, width, 0,
                ru_number_at(transfer->callers_position, width, 0) + bytes);
  if (call->shape == RU_PACK || call->shape == RU_PACK_EXTERNAL) {
    transfer->is_active = false;
    ru_copy_from_pinned(&transfer->receive, bytes, copies);
  }
}

/* MPI may give a request that finishes at once the same handle as others, which a different thread
 * could then be the first to wait for. So such a transfer ends here if it has bytes to deliver. */
static bool has_finished_at_once(const ru_mpi_call *call) {
  const ru_transfer *transfer = call->transfer;
  int done = 0;
  if (call->form == RU_NONBLOCKING && !transfer->goes_by_status && !call->file &&
      transfer->receive.block_count > 0)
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
  if (transfer->callers_position && code == MPI_SUCCESS)
    deliver_packed(call, &copies);
  ru_transfer_deliver(transfer, call->status ? *call->status : &transfer->status, code, &copies);
  if (!ru_copies_finish(&copies)) {
    ru_print_staging_error(call->name, &copies.error);
    call->own_error = copies.error.code;
  }
  ru_transfer_free(transfer);
}

int ru_mpi_call_end(ru_mpi_call *call, int code) {
  if (call->transfer)
    finish(call, code);
  return ru_end_call(code, call->own_error,
                     (ru_error_target){call->comm, call->file, call->window});
}
