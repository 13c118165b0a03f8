/* What the MPI back end's files share. */
#pragma once

#include "comm/comm.h"

#include <mpi.h>

/* A communicator as the integer that Fortran knows it by. MPI 5's standard ABI renames the calls.
 */
#ifdef MPI_ABI_VERSION
#define RU_HANDLE_OF(comm) MPI_Comm_toint(comm)
#define RU_COMM_OF(handle) MPI_Comm_fromint(handle)
#else
#define RU_HANDLE_OF(comm) ((int)MPI_Comm_c2f(comm))
#define RU_COMM_OF(handle) MPI_Comm_f2c((MPI_Fint)(handle))
#endif

static inline MPI_Comm ru_mpi_comm(ru_group group) {
  return RU_COMM_OF(group.handle);
}

/* True for MPI_SUCCESS. Otherwise it describes the error, unless error holds an earlier one. */
bool ru_mpi_succeeded(const char *call, int code, char error[RU_COMM_ERROR_SIZE]);

#define RU_MPI(function, error, ...) ru_mpi_succeeded(#function, function(__VA_ARGS__), error)
