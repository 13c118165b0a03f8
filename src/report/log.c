#include "report/log.h"

#include "check/guard.h"

#include <stdarg.h>
#include <stdio.h>

void ru_log(runup_log_fn log, void *context, runup_severity severity, const char *message) {
  if (log) {
    log(severity, message, context);
    return;
  }
  (void)fprintf(stderr, "%s\n", message);
  (void)fflush(stderr);
}

void ru_trace(const ru_job *job, const char *format, ...) {
  const runup_options *options = &job->settings.options;
  if (options->trace != RUNUP_TRACE_ON || ru_job_rank(job) != 0)
    return;
  char message[RU_MESSAGE_SIZE] = "runup: ";
  const size_t prefix = sizeof "runup: " - 1;
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(message + prefix, sizeof message - prefix, format, arguments);
  va_end(arguments);
  ru_make_printable(message);
  ru_log(options->log, options->log_context, RUNUP_SEVERITY_TRACE, message);
}

static bool speaks_for_job(const ru_job *job, ru_finding_id id) {
  /* Separate worlds all see the same thing, and each has a rank 0. */
  if (id == RU_SEPARATE_WORLDS || id == RU_GTL_MISSING)
    return job->launch.rank <= 0;
  /* Without a working MPI, nobody else knows. */
  return job->group.rank == 0 || ru_comm_failure();
}

void ru_print_new_findings(ru_job *job) {
  const runup_options *options = &job->settings.options;
  ru_findings *findings = &job->findings;
  for (ru_finding_id id = 0; id < RU_FINDING_COUNT; id++) {
    if (options->report == RUNUP_REPORT_OFF || !ru_finding_exists(&findings->agreed[id]) ||
        !speaks_for_job(job, id))
      continue;
    char message[RU_MESSAGE_SIZE];
    runup_finding finding = ru_finding_view(id, &findings->agreed[id]);
    ru_finding_message(&finding, message);
    uint64_t hash = ru_hash(RU_HASH_START, message);
    bool told = findings->printed_by_hook[id] && finding.severity < RUNUP_SEVERITY_ERROR;
    if (hash != findings->printed[id] && !told)
      ru_log(options->log, options->log_context, finding.severity, message);
    findings->printed[id] = hash;
  }
}

void ru_last_words(const ru_job *job, ru_finding_id id, const char *seen, const char *remedy,
                   char message[RU_MESSAGE_SIZE]) {
  ru_finding finding = {.severity = RUNUP_SEVERITY_ERROR, .ranks = {.count = 1}};
  RU_FORMAT(finding.ranks_text, "%d", ru_job_rank(job));
  ru_finding_words_fill(&finding.words, job->findings.step, seen, remedy);
  runup_finding view = ru_finding_view(id, &finding);
  ru_finding_message(&view, message);
  ru_append(message, RU_MESSAGE_SIZE, "\n");
}

static void tell_of_lone_failure(const void *job, const char *failure) {
  char seen[RU_SENTENCES_SIZE];
  char message[RU_MESSAGE_SIZE];
  RU_FORMAT(seen,
            "MPI failed on host memory (%s), but not on every rank. The job is being ended, since "
            "the others would wait for ever.",
            failure);
  ru_last_words(job, RU_MPI_FAILED, seen,
                "Check that a plain MPI program runs under this launcher line.", message);
  ru_crash_guard_end(); /* the abort that follows is no crash */
  ru_write_last_words(message);
}

void ru_prepare_for_mpi_failure(const ru_job *job) {
  ru_comm_set_distress(
      (ru_comm_distress){job->settings.options.timeout / 10, tell_of_lone_failure, job});
}
