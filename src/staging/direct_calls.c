#include "staging/direct_calls.h"

#include "staging/layer.h"
#include "staging/messages.h"

#define PATH(name) RU_PATH_BIT(name)

static bool has_all(unsigned passed, unsigned needed) {
  return (passed & needed) == needed;
}

/* ---- The trials that a call needs ---- */

/* Open MPI 5.0 crashes on a rank's message to itself from host to device memory, which staging the
 * send alone would make. So such a message goes direct only if the check has tried that. */
static unsigned paths_to_itself(const ru_buffer_call *call) {
  int rank = MPI_PROC_NULL;
  if (call->on.comm)
    PMPI_Comm_rank(*call->on.comm, &rank);
  bool is_to = (call->send.address || call->kind->replaces) && call->to == rank;
  bool is_from = call->receive.address &&
                 (!call->on.comm || call->from == MPI_ANY_SOURCE || call->from == rank);
  return is_to || is_from ? PATH(MIXED_SELF) : 0;
}

static unsigned paths_in_collective(const ru_buffer_call *call) {
  unsigned in_place = ru_is_in_place(&call->send) ? call->kind->in_place : 0;
  int is_inter = 0;
  int size = 0;
  PMPI_Comm_test_inter(*call->on.comm, &is_inter);
  PMPI_Comm_size(*call->on.comm, &size);
  if (is_inter || (in_place && call->form != RU_BLOCKING))
    return RU_NEVER_TRIED;
  /* MPI has other code for a lone rank. MPI_Alltoallv and MPI_Alltoallw have no trial. */
  bool is_irregular = call->kind->family == RU_ALLTOALL && call->receive.offsets;
  return in_place | (size == 1 ? PATH(SELF) : 0) | (is_irregular ? RU_P2P_PATHS : 0);
}

static unsigned paths_of_call(const ru_buffer_call *call) {
  unsigned own = call->form == RU_BLOCKING ? call->kind->blocking : call->kind->nonblocking;
  if (call->kind->family == RU_MESSAGE)
    return own | paths_to_itself(call);
  return own | (call->kind->is_collective ? paths_in_collective(call) : 0);
}

/* Of the calls with one buffer on the host and one on the device, the check has tried only
 * messages, and packing from device data. */
static bool is_untried_mix(ru_call_family family, const ru_buffer_location *send,
                           const ru_buffer_location *receive) {
  if (family == RU_MESSAGE || ru_is_on_device(send) == ru_is_on_device(receive))
    return false;
  return ru_is_on_device(send) ? receive->has_data && family != RU_PACK
                               : send->has_data && family != RU_UNPACK;
}

/* ---- The trials that its memory has passed ---- */

/* Open MPI and UCX make their streams once, in the context of their first device transfer. */
static unsigned proven_paths(const ru_layer_plan *plan, const ru_pointer_info *memory) {
  unsigned paths = plan->check.direct[memory->kind];
  bool is_checked = paths && plan->context != 0 && memory->device == plan->check.device &&
                    ru_device_context_id(memory) == plan->context;
  return is_checked ? paths : 0;
}

/* Open MPI takes a buffer for host memory unless the pointer itself is on the device. */
static bool buffer_passes(const ru_buffer_call *call, const ru_buffer_location *buffer,
                          unsigned needed) {
  const ru_layer_plan *plan = ru_current_plan();
  ru_memory_kind kind = buffer->memory.kind;
  if (kind == RU_HOST_MEMORY)
    return true;
  if (buffer->has_derived_type)
    needed |= call->kind->reduces ? RU_NEVER_TRIED : RU_DERIVED_PATHS;
  if (buffer->is_scattered || !has_all(plan->check.direct[RU_PLAIN_MEMORY], needed))
    return false;
  if (has_all(proven_paths(plan, &buffer->memory), needed))
    return true;
  /* The note at the start has named the memory that has failed, but none that was not tried. */
  bool is_untried_pool = kind == RU_POOL_MEMORY && plan->check.pool_is_untried;
  if (is_untried_pool || kind == RU_MAPPED_MEMORY || has_all(plan->check.direct[kind], needed))
    ru_print_untried_memory(call->name, is_untried_pool);
  return false;
}

bool ru_goes_direct(const ru_buffer_call *call, const ru_buffer_location *send,
                    const ru_buffer_location *receive) {
  if (!ru_is_on_device(send) && !ru_is_on_device(receive))
    return true;
  if (is_untried_mix(call->kind->family, send, receive))
    return false;
  unsigned needed = paths_of_call(call);
  return buffer_passes(call, send, needed) && buffer_passes(call, receive, needed);
}

/* The CPU can use managed memory, so it needs only an MPI that knows of such memory. */
static bool admit_memory(const ru_buffer_call *call, const ru_pointer_info *memory) {
  const ru_layer_plan *plan = ru_current_plan();
  unsigned needed = memory->kind == RU_MANAGED_MEMORY ? RU_P2P_PATHS : call->kind->blocking;
  if (memory->kind == RU_HOST_MEMORY || has_all(proven_paths(plan, memory), needed))
    return true;
  bool is_refused = (plan->check.unable[memory->kind] & needed) && call->to != MPI_PROC_NULL;
  ru_print_unstaged_call(call->name, is_refused);
  return !is_refused;
}

bool ru_admit_unstaged(const ru_buffer_call *call, const ru_buffer_location *send,
                       const ru_buffer_location *receive) {
  bool is_admitted = admit_memory(call, &send->memory) && admit_memory(call, &receive->memory);
  for (int i = 0; is_admitted && call->unstaged && i < 3; i++) {
    ru_pointer_info memory = ru_device_locate(call->unstaged[i]);
    is_admitted = admit_memory(call, &memory);
  }
  return is_admitted;
}
