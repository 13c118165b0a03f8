#include "shim.h"

static shim_use message(const void *buffer, int count, MPI_Datatype type, shim_side side, int peer,
                        MPI_Comm comm, bool bookkeeping) {
  return (shim_use){buffer, count, type, SHIM_P2P, side, comm, peer, 1, .bookkeeping = bookkeeping};
}

static int post(shim_use use, int tag, MPI_Request *request) {
  shim_stage stage = shim_begin(use);
  *request = MPI_REQUEST_NULL;
  int error = shim_post_error(&stage, 1);
  if (error != MPI_SUCCESS)
    return shim_raise(use.comm, error);
  if (use.side == SHIM_SEND)
    shim_tell_receiver(&stage, tag);
  if (use.side == SHIM_RECEIVE)
    error = REAL(Irecv)(stage.wire, use.count, use.type, use.peer, tag, use.comm, request);
  else
    error = REAL(Isend)(stage.wire, stage.fault.effect == SHIM_NOTHING ? 0 : use.count, use.type,
                        use.peer, tag, use.comm, request);
  return shim_track(error, request, use.comm, &stage, 1);
}

int MPI_Isend(const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
              MPI_Request *request) {
  return post(message(buffer, count, type, SHIM_SEND, to, comm, false), tag, request);
}

int MPI_Irecv(void *buffer, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
              MPI_Request *request) {
  return post(message(buffer, count, type, SHIM_RECEIVE, from, comm, false), tag, request);
}

int MPI_Send(const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm) {
  MPI_Request request;
  int error = post(message(buffer, count, type, SHIM_SEND, to, comm, true), tag, &request);
  return error != MPI_SUCCESS ? error : shim_wait(&request, MPI_STATUS_IGNORE);
}

int MPI_Recv(void *buffer, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
             MPI_Status *status) {
  MPI_Request request;
  int error = post(message(buffer, count, type, SHIM_RECEIVE, from, comm, true), tag, &request);
  return error != MPI_SUCCESS ? error : shim_wait(&request, status);
}

int MPI_Sendrecv(const void *out, int out_count, MPI_Datatype out_type, int to, int out_tag,
                 void *in, int in_count, MPI_Datatype in_type, int from, int in_tag, MPI_Comm comm,
                 MPI_Status *status) {
  MPI_Request request;
  int error =
      post(message(in, in_count, in_type, SHIM_RECEIVE, from, comm, true), in_tag, &request);
  if (error != MPI_SUCCESS)
    return error;
  int send_error = MPI_Send(out, out_count, out_type, to, out_tag, comm);
  error = shim_wait(&request, status);
  return send_error != MPI_SUCCESS ? send_error : error;
}

ALSO_AS_PMPI(Isend);
ALSO_AS_PMPI(Irecv);
ALSO_AS_PMPI(Send);
ALSO_AS_PMPI(Recv);
ALSO_AS_PMPI(Sendrecv);
