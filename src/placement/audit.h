/* Comparing what the launcher, MPI and the devices say. It reads the node's seats, and needs no
 * communication. */
#pragma once

#include "startup/job.h"

/* world_size is that of MPI_COMM_WORLD, of which the job may be a part. */
void ru_audit_launch(ru_job *job, int world_size);

/* Also fills the binding's sharers and peers_hidden. */
void ru_audit_devices(ru_job *job);
