#include "findings/log.h"

#include "base/call.h"
#include "base/notice.h"
#include "base/system.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

void ru_log(runup_log_fn log, void *context, runup_severity severity, const char *message) {
  if (log) {
    ru_note_call(RU_CALLEE_PROGRAM, "the program's log callback");
    log(severity, message, context);
    return;
  }
  (void)fprintf(stderr, "%s\n", message);
  (void)fflush(stderr);
  /* These lines matter most when they are the job's last. */
  if (severity == RUNUP_SEVERITY_ERROR || severity == RUNUP_SEVERITY_TRACE)
    ru_wait_until_stderr_is_read();
}

static ru_listener current_listener;

void ru_set_listener(ru_listener listener) {
  current_listener = listener;
}

void ru_tell_listener(ru_event event) {
  if (!current_listener.hear)
    return;
  ru_note_call(RU_CALLEE_PROGRAM, "the output of the runup command");
  current_listener.hear(&event, current_listener.context);
}

void ru_trace(const runup_options *options, int rank, ru_event event, const char *format, ...) {
  if (options->trace != RUNUP_TRACE_ON || rank != 0)
    return;
  char message[RU_MESSAGE_SIZE] = "runup: ";
  const size_t prefix = sizeof "runup: " - 1;
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(message + prefix, sizeof message - prefix, format, arguments);
  va_end(arguments);
  ru_make_printable(message);
  event.text = message + prefix;
  if (current_listener.hear)
    ru_tell_listener(event);
  else
    ru_log(options->log, options->log_context, RUNUP_SEVERITY_TRACE, message);
}

static bool prints_for_job(ru_finding_id id, ru_comm job, int launcher_rank) {
  /* With these findings every process is rank 0 of its own job, and all would print the same. */
  if (id == RU_SEPARATE_WORLDS || id == RU_GTL_MISSING || id == RU_OTHER_MPI)
    return launcher_rank <= 0;
  /* Once MPI has failed, rank 0 cannot learn of this rank's findings. */
  return job.rank == 0 || ru_comm_failure(job);
}

void ru_print_new_findings(ru_findings *findings, const runup_options *options, ru_comm job,
                           int launcher_rank) {
  for (ru_finding_id id = 0; id < RU_FINDING_COUNT; id++) {
    if (options->report == RUNUP_REPORT_OFF || !ru_finding_exists(&findings->agreed[id]) ||
        !prints_for_job(id, job, launcher_rank))
      continue;
    uint64_t hash = RU_HASH_START;
    for (const ru_finding *each = NULL; (each = ru_next_cause(findings, id, each));)
      hash = ru_hash(hash, ru_agreed_message(id, each).text);
    runup_severity severity = findings->agreed[id].severity;
    bool hook_printed_it = findings->printed_by_hook[id] && severity < RUNUP_SEVERITY_ERROR;
    for (const ru_finding *each = NULL; (each = ru_next_cause(findings, id, each));)
      if (hash != findings->printed[id] && !hook_printed_it)
        ru_log(options->log, options->log_context, severity, ru_agreed_message(id, each).text);
    findings->printed[id] = hash;
  }
}

bool ru_is_sampled_rank(int rank, int size) {
  enum { FIRST_RANKS = 8 };
  return rank < FIRST_RANKS || (rank & (rank - 1)) == 0 || rank == size - 1;
}

bool ru_is_first_on_node(uint64_t node_key, const char *subject, int *notice) {
  if (*notice >= 0)
    close(*notice);
  *notice = ru_notice_post((ru_notice){.key = ru_hash(node_key, subject)});
  return *notice >= 0 || errno != EADDRINUSE;
}
