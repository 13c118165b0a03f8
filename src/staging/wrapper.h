/* How the layer stands in for a function of MPI's. */
#pragma once

#include "base/symbol.h"
#include "staging/layer.h"

#include <runup/runup.h>

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

/* Open MPI 5 has these calls, although it does not claim version 4 for lack of large counts. */
#if MPI_VERSION >= 4 || (defined(OMPI_MAJOR_VERSION) && OMPI_MAJOR_VERSION >= 5)
#define RU_HAVE_MPI_4_CALLS 1
#else
#define RU_HAVE_MPI_4_CALLS 0
#endif
#define RU_HAVE_MPI_4_1_CALLS (MPI_VERSION * 10 + MPI_SUBVERSION >= 41)

#define LIST(...) __VA_ARGS__

/* Defines `symbol`. It returns `result`, in which `next` is the following library's function of
 * that name. Every function is needed under its PMPI_ name too, which Fortran bindings call. */
#define DEFINE(symbol, parameters, result)                                                         \
  RUNUP_API int symbol parameters {                                                                \
    static __typeof__(symbol) *_Atomic known;                                                      \
    __typeof__(symbol) *next = known;                                                              \
    if (!next)                                                                                     \
      known = RU_FIND_FUNCTION(next, RTLD_NEXT, #symbol);                                          \
    return next ? (result) : MPI_ERR_UNSUPPORTED_OPERATION;                                        \
  }

#define EXPORT(symbol, parameters, arguments, staged)                                              \
  DEFINE(symbol, parameters, ru_layer_is_paused() ? next arguments : (staged))

#define EXPORT_BOTH(name, parameters, arguments, staged)                                           \
  EXPORT(MPI_##name, parameters, arguments, staged)                                                \
  EXPORT(PMPI_##name, parameters, arguments, staged)
