/* Comparing what the launcher, MPI and the devices say. It reads the node's seats, and needs no
 * communication. */
#pragma once

#include "startup/job.h"

/* world_size is that of MPI_COMM_WORLD, of which the job may be a part. */
void ru_audit_launch(ru_job *job, int world_size);

/* Also fills the binding's sharers and peers_hidden. */
void ru_audit_devices(ru_job *job);

/* Devices that were refused, passed over or left idle, and contexts that should not be there. */
void ru_audit_other_devices(ru_job *job);

void ru_audit_distance(ru_job *job);
void ru_audit_cores(ru_job *job);

/* The node's ranks that have this rank's device `ordinal`, or were refused it. */
ru_rank_set ru_claimants_of(const ru_job *job, int ordinal);

/* All that can be said of a choice that was made without MPI, and so without seats. */
void ru_audit_choice(ru_job *job);
