/* Starting and ending the job. */
#pragma once

#include "api/current_job.h"

runup_status ru_init(const ru_init_call *call);

/* A failed init that starts nothing, and is counted like any other. */
runup_status ru_refuse_init(runup_status status, const char *message);

/* A collective call that makes transfers runs between these two, under the watchdog. No other
 * thread can end the job meanwhile. The first fails with NULL, and the second returns `status`. */
ru_job *ru_begin_transfers(const char *caller);
runup_status ru_end_transfers(runup_status status);

/* Publishes the job's answers, to staging too, and returns its first error. */
runup_status ru_conclude(ru_job *job);
