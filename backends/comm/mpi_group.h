/* What the MPI back end's files share. */
#pragma once

#include "comm/comm.h"

#include <mpi.h>

static inline MPI_Comm ru_mpi_comm(ru_group group) {
  return MPI_Comm_f2c((MPI_Fint)group.handle);
}

/* True for MPI_SUCCESS. Otherwise it describes the error, unless error holds an earlier one. */
bool ru_mpi_succeeded(const char *call, int code, char error[RU_COMM_ERROR_SIZE]);

#define RU_MPI(function, error, ...) ru_mpi_succeeded(#function, function(__VA_ARGS__), error)
