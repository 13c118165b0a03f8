/* runup's communicators, in builds with MPI. */
#ifndef RUNUP_RUNUP_MPI_H
#define RUNUP_RUNUP_MPI_H

#include <mpi.h>
#include <runup/runup.h>

#ifdef __cplusplus
extern "C" {
#endif

/* runup_init for the ranks of an intracommunicator; collective over it alone. MPI must be running
 * unless comm is MPI_COMM_WORLD. runup works on a duplicate, so comm may be freed afterwards. */
RUNUP_API runup_status runup_init_comm(MPI_Comm comm, int *argc, char ***argv,
                                       const runup_options *options);

/* The ranks of this host, in rank order, or MPI_COMM_NULL while runup is not started. It has its
 * parent's error handler, and lasts until runup_finalize: do not free it. */
RUNUP_API MPI_Comm runup_node_comm(void);

#ifdef __cplusplus
}
#endif
#endif
