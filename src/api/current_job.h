/* The process's one job, as the files of this folder reach it. */
#pragma once

#include "base/error.h"
#include "startup/job.h"

typedef enum ru_job_state {
  RU_NO_JOB,
  RU_JOB_NOT_STARTED, /* after a failed runup_init, or after runup_choose */
  RU_JOB_STARTED
} ru_job_state;

/* Only lifecycle.c uses these two directly. */
extern ru_job ru_the_job;
extern _Atomic ru_job_state ru_the_job_state;

/* From a successful runup_init until runup_finalize; else NULL. */
ru_job *ru_started_job(void);

/* The same for a collective call, which needs MPI too. If it is NULL, the last error says why.
 * With even_if_failed the job is there after a failed runup_init as well. */
ru_job *ru_job_for_collective(const char *caller, bool even_if_failed);
