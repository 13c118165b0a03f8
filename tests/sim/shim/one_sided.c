/* Windows always expose the backing bytes; faults hit the origin buffer of a put or a get. */
#include "shim.h"

enum { MAX_WINDOWS = 16, MAX_ACCESSES = 64 };

typedef struct window {
  MPI_Win handle;
  MPI_Comm comm; /* the caller's, which must outlive the window */
  shim_stage stages[MAX_ACCESSES];
  int count;
  bool live;
} window;

static window windows[MAX_WINDOWS];

static window *find(MPI_Win handle) {
  for (window *known = windows; known < windows + MAX_WINDOWS; known++)
    if (known->live && known->handle == handle)
      return known;
  return NULL;
}

int MPI_Win_create(void *base, MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm,
                   MPI_Win *handle) {
  window *slot = windows;
  while (slot->live)
    if (++slot == windows + MAX_WINDOWS)
      shim_die("too many", "windows");
  int error = REAL(Win_create)(sim_backing(base), size, unit, info, comm, handle);
  if (error == MPI_SUCCESS)
    *slot = (window){.handle = *handle, .comm = comm, .live = true};
  return error;
}

int MPI_Win_free(MPI_Win *handle) {
  window *known = find(*handle);
  if (known)
    known->live = false;
  return REAL(Win_free)(handle);
}

static int raise_on(MPI_Win handle, int error) {
  if (error != MPI_SUCCESS)
    PMPI_Win_call_errhandler(handle, error);
  return error;
}

static int begin(MPI_Win handle, shim_use use, shim_stage *stage) {
  window *known = find(handle);
  *stage = (shim_stage){.wire = sim_backing(use.buffer)};
  if (!known)
    return MPI_SUCCESS;
  if (known->count == MAX_ACCESSES)
    shim_die("too many", "accesses in one epoch");
  use.comm = known->comm;
  *stage = shim_begin(use);
  int error = shim_post_error(stage, 1);
  if (error == MPI_SUCCESS)
    known->stages[known->count++] = *stage;
  return raise_on(handle, error);
}

int MPI_Put(const void *buffer, int count, MPI_Datatype type, int target, MPI_Aint at,
            int target_count, MPI_Datatype target_type, MPI_Win handle) {
  shim_stage stage;
  shim_use use = {buffer, count, type, SHIM_PUT, SHIM_SEND, .peer = target};
  int error = begin(handle, use, &stage);
  if (error != MPI_SUCCESS || stage.fault.effect == SHIM_NOTHING)
    return error;
  return REAL(Put)(stage.wire, count, type, target, at, target_count, target_type, handle);
}

int MPI_Get(void *buffer, int count, MPI_Datatype type, int target, MPI_Aint at, int target_count,
            MPI_Datatype target_type, MPI_Win handle) {
  shim_stage stage;
  shim_use use = {buffer, count, type, SHIM_GET, SHIM_RECEIVE, .peer = target};
  int error = begin(handle, use, &stage);
  if (error != MPI_SUCCESS)
    return error;
  return REAL(Get)(stage.wire, count, type, target, at, target_count, target_type, handle);
}

static void before_sync(MPI_Win handle) {
  const window *known = find(handle);
  if (known)
    shim_before_wait(known->stages, known->count);
}

static int after_local_sync(MPI_Win handle, int error) {
  window *known = find(handle);
  if (!known)
    return error;
  int result = shim_finish(known->stages, known->count, error);
  known->count = 0;
  return error == MPI_SUCCESS ? raise_on(handle, result) : error;
}

static int after_full_sync(MPI_Win handle, int error) {
  error = after_local_sync(handle, error);
  shim_land_late_data();
  return error;
}

int MPI_Win_flush_local(int rank, MPI_Win handle) {
  before_sync(handle);
  return after_local_sync(handle, REAL(Win_flush_local)(rank, handle));
}

int MPI_Win_flush(int rank, MPI_Win handle) {
  before_sync(handle);
  return after_full_sync(handle, REAL(Win_flush)(rank, handle));
}

int MPI_Win_fence(int assertion, MPI_Win handle) {
  before_sync(handle);
  return after_full_sync(handle, REAL(Win_fence)(assertion, handle));
}

int MPI_Win_unlock_all(MPI_Win handle) {
  before_sync(handle);
  return after_full_sync(handle, REAL(Win_unlock_all)(handle));
}

ALSO_AS_PMPI(Win_create);
ALSO_AS_PMPI(Win_free);
ALSO_AS_PMPI(Put);
ALSO_AS_PMPI(Get);
ALSO_AS_PMPI(Win_flush_local);
ALSO_AS_PMPI(Win_flush);
ALSO_AS_PMPI(Win_fence);
ALSO_AS_PMPI(Win_unlock_all);
