#include "shim.h"

#include <string.h>

enum { OUT, IN, BOTH };

static int rank_in(MPI_Comm comm) {
  int rank = 0;
  PMPI_Comm_rank(comm, &rank);
  return rank;
}

static shim_use collective(shim_operation operation, int count, MPI_Datatype type, MPI_Comm comm) {
  return (shim_use){
      .count = count, .type = type, .operation = operation, .comm = comm, .peer = SHIM_EVERYONE};
}

static shim_use reduction(shim_operation operation, int count, MPI_Datatype type, MPI_Op op,
                          MPI_Comm comm) {
  shim_use use = collective(operation, count, type, comm);
  use.bookkeeping = op != MPI_SUM;
  return use;
}

/* A buffer that this rank does not use is NULL. */
static int begin(shim_stage stages[BOTH], shim_use use, const void *out, void *in) {
  const void *buffers[BOTH] = {out, in};
  for (int i = OUT; i < BOTH; i++) {
    use.buffer = buffers[i];
    use.side = i == OUT ? SHIM_SEND : SHIM_RECEIVE;
    stages[i] = use.buffer ? shim_begin(use) : (shim_stage){0};
  }
  return shim_raise(use.comm, shim_post_error(stages, BOTH));
}

static int finish(shim_stage stages[BOTH], MPI_Comm comm, int error) {
  int result = shim_finish(stages, BOTH, error);
  return error == MPI_SUCCESS ? shim_raise(comm, result) : error;
}

int MPI_Allreduce(const void *out, void *in, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm) {
  shim_stage stages[BOTH];
  int error = begin(stages, reduction(SHIM_ALLREDUCE, count, type, op, comm), out, in);
  if (error != MPI_SUCCESS)
    return error;
  shim_before_wait(stages, BOTH);
  return finish(stages, comm,
                REAL(Allreduce)(stages[OUT].wire, stages[IN].wire, count, type, op, comm));
}

int MPI_Bcast(void *buffer, int count, MPI_Datatype type, int root, MPI_Comm comm) {
  shim_stage stages[BOTH];
  bool sends = rank_in(comm) == root;
  int error = begin(stages, collective(SHIM_BCAST, count, type, comm), sends ? buffer : NULL,
                    sends ? NULL : buffer);
  if (error != MPI_SUCCESS)
    return error;
  shim_before_wait(stages, BOTH);
  return finish(stages, comm, REAL(Bcast)(stages[sends ? OUT : IN].wire, count, type, root, comm));
}

/* Undoes the proper delivery of this rank's own block, and copies it with the CPU instead. */
static void copy_own_block(const shim_stage stages[BOTH], int rank, int ranks) {
  size_t block = stages[IN].size / (size_t)ranks;
  size_t at = block * (size_t)rank;
  memset(stages[IN].bytes + at, 0, block);
  memcpy((char *)stages[IN].buffer + at, (const char *)stages[OUT].buffer + at, block);
}

int MPI_Alltoall(const void *out, int out_count, MPI_Datatype out_type, void *in, int count,
                 MPI_Datatype type, MPI_Comm comm) {
  shim_stage stages[BOTH];
  shim_use use = collective(SHIM_ALLTOALL, count, type, comm);
  PMPI_Comm_size(comm, &use.blocks);
  int error = begin(stages, use, out, in);
  if (error != MPI_SUCCESS)
    return error;
  shim_before_wait(stages, BOTH);
  error = REAL(Alltoall)(stages[OUT].wire, out_count, out_type, stages[IN].wire, count, type, comm);
  if (stages[IN].fault.effect == SHIM_OWN_BLOCK && in && out && out != MPI_IN_PLACE)
    copy_own_block(stages, rank_in(comm), use.blocks);
  return finish(stages, comm, error);
}

int MPI_Iallreduce(const void *out, void *in, int count, MPI_Datatype type, MPI_Op op,
                   MPI_Comm comm, MPI_Request *request) {
  shim_stage stages[BOTH];
  *request = MPI_REQUEST_NULL;
  int error = begin(stages, reduction(SHIM_IALLREDUCE, count, type, op, comm), out, in);
  if (error != MPI_SUCCESS)
    return error;
  error = REAL(Iallreduce)(stages[OUT].wire, stages[IN].wire, count, type, op, comm, request);
  return shim_track(error, request, comm, stages, BOTH);
}

int MPI_Ireduce(const void *out, void *in, int count, MPI_Datatype type, MPI_Op op, int root,
                MPI_Comm comm, MPI_Request *request) {
  shim_stage stages[BOTH];
  *request = MPI_REQUEST_NULL;
  int error = begin(stages, reduction(SHIM_IREDUCE, count, type, op, comm), out,
                    rank_in(comm) == root ? in : NULL);
  if (error != MPI_SUCCESS)
    return error;
  error = REAL(Ireduce)(stages[OUT].wire, stages[IN].wire, count, type, op, root, comm, request);
  return shim_track(error, request, comm, stages, BOTH);
}

int MPI_Ibcast(void *buffer, int count, MPI_Datatype type, int root, MPI_Comm comm,
               MPI_Request *request) {
  shim_stage stages[BOTH];
  *request = MPI_REQUEST_NULL;
  bool sends = rank_in(comm) == root;
  int error = begin(stages, collective(SHIM_IBCAST, count, type, comm), sends ? buffer : NULL,
                    sends ? NULL : buffer);
  if (error != MPI_SUCCESS)
    return error;
  error = REAL(Ibcast)(stages[sends ? OUT : IN].wire, count, type, root, comm, request);
  return shim_track(error, request, comm, stages, BOTH);
}

ALSO_AS_PMPI(Allreduce);
ALSO_AS_PMPI(Bcast);
ALSO_AS_PMPI(Alltoall);
ALSO_AS_PMPI(Iallreduce);
ALSO_AS_PMPI(Ireduce);
ALSO_AS_PMPI(Ibcast);
