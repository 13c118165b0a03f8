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

/* These two are collective. Each makes a new communicator, in rank order and with its parent's
 * error handler, which the caller frees. After a failure it is MPI_COMM_NULL. */

/* The ranks that use this rank's device; MPI_COMM_NULL for a rank without one. */
RUNUP_API runup_status runup_device_comm_create(MPI_Comm *comm);

/* The ranks in this rank's group, cabinet, switch or the like. level is an index into the levels
 * of runup_survey_network, the same on all ranks. */
RUNUP_API runup_status runup_level_comm_create(int level, MPI_Comm *comm);

#ifdef __cplusplus
}
#endif
#endif
