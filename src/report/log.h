/* Where messages go, and which rank speaks. */
#pragma once

#include "startup/job.h"

/* To the callback, or to stderr if that is NULL. */
void ru_log(runup_log_fn log, void *context, runup_severity severity, const char *message);

/* From rank 0, under RUNUP_TRACE. */
void ru_trace(const ru_job *job, const char *format, ...) RU_PRINTF(2, 3);

/* Prints the agreed findings that have not been printed yet, once for the job. */
void ru_print_new_findings(ru_job *job);

/* The message of an error that this rank would print itself, as it dies. */
void ru_last_words(const ru_job *job, ru_finding_id id, const char *seen, const char *remedy,
                   char message[RU_MESSAGE_SIZE]);

/* Before ru_comm_open: a failure of MPI on some ranks only then ends the job with a message. */
void ru_prepare_for_mpi_failure(const ru_job *job);
