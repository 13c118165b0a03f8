/* The answers to queries. Each is a snapshot that never changes, so readers need no lock. */
#pragma once

#include "startup/job.h"

/* Makes the answers to queries a new copy of the job's state. */
void ru_snapshot_publish(const ru_job *job, bool started);
/* Back to the answers of a process that has not called runup_init. */
void ru_snapshots_free(void);
