/* The reports: every rank's record, the job's place in the network, and the text. */
#pragma once

#include "api/current_job.h"

/* What runup_choose prints beyond rank 0's findings. No rank can print for another there. */
void ru_report_choice(const ru_job *job);
/* Collective at the first call. It sets *network even on failure. */
runup_status ru_job_network(ru_job *job, const runup_network **network);
/* Collective. Rank 0 writes the report, without the findings. Below "summary" there is none. */
runup_status ru_report_job(ru_job *job, runup_report_level level, runup_log_fn log, void *context);
