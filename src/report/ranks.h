/* Gathering every rank's record to rank 0, for the report and for the program. */
#pragma once

#include "startup/job.h"

/* Collective. Rank 0 writes the report, without the findings. */
runup_status ru_report_job(ru_job *job, runup_report_level level, runup_log_fn log, void *context);

void ru_gathered_ranks_free(void);
