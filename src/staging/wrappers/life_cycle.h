/* The start of MPI, and its end, which comes with the last of its world and its sessions. `next` is
 * MPI's own function. */
#pragma once

#include <mpi.h>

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

int ru_disconnect(int (*next)(MPI_Comm *), MPI_Comm *comm);
int ru_finalize(int (*next)(void));

#if RU_HAVE_MPI_4_CALLS
int ru_init_session(int (*next)(MPI_Info, MPI_Errhandler, MPI_Session *), MPI_Info info,
                    MPI_Errhandler handler, MPI_Session *session);
int ru_finalize_session(int (*next)(MPI_Session *), MPI_Session *session);
#endif
