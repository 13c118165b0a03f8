/* Binding the rank to its device: before MPI where that is possible, else after it. */
#pragma once

#include "startup/job.h"

/* Leaves the rank unbound if the choice needs a local rank and none can be trusted. */
void ru_bind_before_mpi(ru_job *job);

/* Collective over the node. Binds the ranks that are left, and fills the node's seats. */
void ru_bind_after_mpi(ru_job *job);

/* Collective over the node. Follows a framework that has moved the rank, and says so. True if it
 * moved any rank of the node. */
bool ru_follow_moved_device(ru_job *job);
