/* The MPI library beneath staging, for its messages. */
#pragma once

#include "check/mpi_library.h"

typedef struct ru_own_mpi {
  ru_mpi_library library;
  runup_claim claim; /* none in a program with sessions alone, where MPI cannot be asked */
  const char *path;
} ru_own_mpi;

ru_own_mpi ru_find_own_mpi(void);
