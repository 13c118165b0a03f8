/* The process's one job, and the count of calls that hold it. */
#pragma once

#include "startup/sequence.h"

runup_status ru_init(int *argc, char ***argv, const runup_options *options, const int *parent);
runup_status ru_init_by(const ru_init_call *call);

/* A failed init that starts nothing, and is counted like any other. */
runup_status ru_refuse_init(runup_status status, const char *message);

/* From a successful runup_init until runup_finalize; else NULL. */
ru_job *ru_started_job(void);

/* The same for a collective call, which needs MPI too. NULL comes with the thread's last error.
 * With even_if_failed it is there after a failed runup_init as well. */
ru_job *ru_job_for_collective(const char *caller, bool even_if_failed);

/* Publishes the job's answers, and returns its first error. */
runup_status ru_conclude(ru_job *job);

/* Sets the thread's last error, and returns status. */
runup_status ru_fail(runup_status status, const char *format, ...) RU_PRINTF(2, 3);
