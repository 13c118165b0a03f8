/* For the files that include mpi.h: its handles and its error codes. */
#pragma once

#include "base/call.h"
#include "comm/comm.h"

#include <mpi.h>

/* The hook's copy calls MPI by its PMPI_ names. A tracing tool must not count calls that the
 * program has not made, and may not have started yet. librunup is a part of its program, and hands
 * it communicators, so a tool must see those calls. */
#ifdef RU_HIDES_FROM_TOOLS
#define RU_NAME(function) P##function
#else
#define RU_NAME(function) function
#endif

/* Between a handle of this kind (Comm, Errhandler) and the integer that Fortran knows it by. MPI
 * 5's standard ABI renames the calls. */
#ifdef MPI_ABI_VERSION
#define RU_TO_INT(kind, handle) RU_NAME(MPI_##kind##_toint)(handle)
#define RU_FROM_INT(kind, number) RU_NAME(MPI_##kind##_fromint)(number)
#else
#define RU_TO_INT(kind, handle) ((int)RU_NAME(MPI_##kind##_c2f)(handle))
#define RU_FROM_INT(kind, number) RU_NAME(MPI_##kind##_f2c)((MPI_Fint)(number))
#endif

static inline MPI_Comm ru_mpi_comm(ru_comm comm) {
  return RU_FROM_INT(Comm, comm.handle);
}

/* True for MPI_SUCCESS. Otherwise it describes the error, unless `error` holds an earlier one. */
bool ru_mpi_succeeded(const char *call, int code, char error[RU_COMM_ERROR_SIZE]);

#define RU_MPI(function, error, ...)                                                               \
  (ru_note_call(RU_CALLEE_RANKS, #function),                                                       \
   ru_mpi_succeeded(#function, RU_NAME(function)(__VA_ARGS__), error))

/* Returns `succeeded`, unless the call has failed on only some ranks: then it aborts the job. */
bool ru_follow_abort_policy(const ru_comm_errors *errors, bool succeeded);
