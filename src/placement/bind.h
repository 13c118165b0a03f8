/* Binding the rank to its device: before MPI where that is possible, else after it. */
#pragma once

#include "startup/job.h"

/* Every rank of a node must call one of these two, if only to abstain from the node's meeting. The
 * rank stays unbound if the choice needs a local rank and none can be trusted. */
ru_choice ru_choose_before_mpi(ru_job *job);
void ru_bind_before_mpi(ru_job *job);

/* Collective over the node. Binds the ranks that are left, and fills the node's seats and sites. */
void ru_bind_after_mpi(ru_job *job);

/* Makes the rank's device current again after MPI has run. Intel MPI, for one, leaves device 0
 * current. */
void ru_restore_device(ru_job *job);

/* Collective over the job. Follows a framework that has moved the rank, and says so. True if it
 * moved any rank. */
bool ru_follow_moved_device(ru_job *job);
