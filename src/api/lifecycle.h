/* The process's one job, as the files of this folder reach it. */
#pragma once

#include "base/error.h"
#include "startup/job.h"

runup_status ru_init(const ru_init_call *call);

/* A failed init that starts nothing, and is counted like any other. */
runup_status ru_refuse_init(runup_status status, const char *message);

/* From a successful runup_init until runup_finalize; else NULL. */
ru_job *ru_started_job(void);

/* The same for a collective call, which needs MPI too. If it is NULL, the last error says why.
 * With even_if_failed the job is there after a failed runup_init as well. */
ru_job *ru_job_for_collective(const char *caller, bool even_if_failed);

/* Runs a collective call that makes transfers, under the watchdog. No other thread can end the job
 * meanwhile. */
runup_status ru_run_watched(const char *caller, runup_status (*work)(ru_job *job, void *context),
                            void *context);

/* Publishes the job's answers, to staging too, and returns its first error. */
runup_status ru_conclude(ru_job *job);

/* ---- queries.c ---- */

/* Makes the answers to queries a new copy of the job's state. */
void ru_snapshot_publish(const ru_job *job, bool started);
/* Back to the answers of a process that has not called runup_init. */
void ru_snapshots_free(void);

/* ---- report.c ---- */

ru_rank_record ru_own_record(const ru_job *job);
/* The rank's device at this place in its list, after the first. */
ru_further_device ru_own_further_device(const ru_job *job, int place);
/* What runup_choose prints beyond rank 0's findings. No rank can print for another there. */
void ru_report_choice(const ru_job *job);
/* Collective at the first call. It sets *network even on failure. */
runup_status ru_job_network(ru_job *job, const runup_network **network);
/* Collective. Rank 0 writes the report, without the findings. */
runup_status ru_report_job(ru_job *job, runup_report_level level, runup_log_fn log, void *context);
