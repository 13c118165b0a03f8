/* Starting and ending the job. */
#pragma once

#include "api/current_job.h"

runup_status ru_init(const ru_init_call *call);

/* A failed init that starts nothing, and is counted like any other. */
runup_status ru_refuse_init(runup_status status, const char *message);

/* Runs a collective call that makes transfers, under the watchdog. No other thread can end the job
 * meanwhile. */
runup_status ru_run_watched(const char *caller, runup_status (*work)(ru_job *job, void *context),
                            void *context);

/* Publishes the job's answers, to staging too, and returns its first error. */
runup_status ru_conclude(ru_job *job);
