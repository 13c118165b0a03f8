/* The answers to queries. Each is a copy that never changes, so readers need no lock. */
#pragma once

#include "startup/job.h"

void ru_snapshot_publish(const ru_job *job, bool started);

/* Back to the answers of a process that has not called runup_init. */
void ru_snapshots_free(void);
