#include "findings/findings.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define KIND(name, id, phase, status) [RU_##name] = {id, RU_PHASE_##phase, RUNUP_ERR_##status},
const ru_finding_kind ru_finding_kinds[RU_FINDING_COUNT] = {RU_FINDINGS(KIND)};

static const char *const severity_names[] = {[RUNUP_SEVERITY_TRACE] = "trace",
                                             [RUNUP_SEVERITY_INFO] = "info",
                                             [RUNUP_SEVERITY_NOTE] = "note",
                                             [RUNUP_SEVERITY_WARNING] = "warning",
                                             [RUNUP_SEVERITY_ERROR] = "error"};

static void fill_text(ru_finding_text *text, const char *step, const char *seen,
                      const char *remedy) {
  *text = (ru_finding_text){0};
  RU_FORMAT(text->step, "%s", step ? step : "");
  RU_FORMAT_PRINTABLE(text->seen, "%s", seen);
  RU_FORMAT_PRINTABLE(text->remedy, "%s", remedy ? remedy : "");
  ru_host_name(text->host);
}

void ru_raise(ru_findings *findings, ru_finding_id id, runup_severity severity, const char *remedy,
              const char *format, ...) {
  ru_finding *finding = &findings->raised[id];
  if (finding->severity >= severity)
    return;
  char seen[RU_SENTENCES_SIZE];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(seen, sizeof seen, format, arguments);
  va_end(arguments);
  finding->severity = severity;
  fill_text(&finding->text, findings->step, seen, remedy);
}

void ru_blame_host(ru_findings *findings, ru_finding_id id) {
  findings->raised[id].text.scheduler = ru_find_scheduler(ru_environ());
}

void ru_raise_out_of_memory(ru_findings *findings) {
  ru_raise(findings, RU_OUT_OF_MEMORY, RUNUP_SEVERITY_ERROR, "Give the job more host memory.",
           "Host memory could not be had.");
}

static ru_finding_id first_error_in(const ru_finding *list) {
  ru_finding_id first = RU_FINDING_COUNT;
  for (ru_finding_id id = 0; id < RU_FINDING_COUNT; id++)
    if (list[id].severity == RUNUP_SEVERITY_ERROR &&
        (first == RU_FINDING_COUNT || ru_finding_kinds[id].phase < ru_finding_kinds[first].phase))
      first = id;
  return first;
}

bool ru_raised_error(const ru_findings *findings) {
  return first_error_in(findings->raised) < RU_FINDING_COUNT;
}

ru_finding_id ru_first_error(const ru_findings *findings) {
  return first_error_in(findings->agreed);
}

static runup_finding view_without_lists(ru_finding_id id, runup_severity severity,
                                        const ru_finding_text *text) {
  return (runup_finding){.id = ru_finding_kinds[id].name,
                         .severity = severity,
                         .severity_name = severity_names[severity],
                         .step = text->step,
                         .host = text->host,
                         .seen = text->seen,
                         .remedy = text->remedy};
}

runup_finding ru_finding_view(ru_finding_id id, const ru_finding *finding,
                              ru_finding_lists *lists) {
  lists->ranks = ru_rank_set_to_text(&finding->ranks);
  lists->hosts = ru_host_set_to_text(&finding->hosts);
  runup_finding view = view_without_lists(id, finding->severity, &finding->text);
  view.ranks = lists->ranks.text;
  view.rank_count = finding->ranks.count;
  view.hosts = lists->hosts.text;
  return view;
}

ru_long_text ru_agreed_message(ru_finding_id id, const ru_finding *finding) {
  ru_finding_lists lists;
  runup_finding view = ru_finding_view(id, finding, &lists);
  return ru_finding_message(&view);
}

ru_long_text ru_lone_message(ru_finding_id id, runup_severity severity, const char *step, int rank,
                             const char *seen, const char *remedy) {
  ru_finding_text text;
  fill_text(&text, step, seen, remedy);
  char number[16];
  RU_FORMAT(number, "%d", rank);
  runup_finding view = view_without_lists(id, severity, &text);
  view.ranks = number;
  view.hosts = view.host;
  ru_long_text message;
  ru_write_finding(&view, &message); /* in place, since the stack is at its deepest here */
  RU_APPEND(message.text, "\n");
  return message;
}
