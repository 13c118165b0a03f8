/* Faults of messages between host and device memory. MPI does not tell a receiver where the bytes
 * came from, so while a rule asks, each message has a note beside it that does. */
#include "shim.h"

static MPI_Comm notes = MPI_COMM_NULL;

void shim_open_notes(void) {
  if (shim_has_mixed_rule())
    PMPI_Comm_dup(MPI_COMM_WORLD, &notes);
}

static bool is_on_device(const shim_stage *stage) {
  return stage->memory.kind & ~SIM_PINNED;
}

static bool has_note(MPI_Comm comm, int peer) {
  return notes != MPI_COMM_NULL && peer >= 0 && shim_routes(comm, peer) != SHIM_SELF;
}

void shim_tell_receiver(const shim_stage *send, int tag) {
  bool note = is_on_device(send);
  if (has_note(send->use.comm, send->use.peer))
    REAL(Send)
  (&note, 1, MPI_C_BOOL, shim_world_rank_of(send->use.comm, send->use.peer), tag, notes);
}

void shim_hear_sender(shim_stage *receive, const MPI_Status *status) {
  shim_use use = receive->use;
  use.peer = status->MPI_SOURCE;
  if (use.operation != SHIM_P2P || use.side != SHIM_RECEIVE || !has_note(use.comm, use.peer))
    return;
  bool note = false;
  int sender = shim_world_rank_of(use.comm, use.peer);
  REAL(Recv)(&note, 1, MPI_C_BOOL, sender, status->MPI_TAG, notes, MPI_STATUS_IGNORE);
  if (note == is_on_device(receive) || receive->fault.effect != SHIM_CORRECT)
    return;
  use.mixed = note ? SHIM_TO_HOST : SHIM_TO_DEVICE;
  receive->fault = shim_match(&use, receive->size, &receive->memory);
  shim_apply(receive);
  shim_before_wait(receive, 1);
}
