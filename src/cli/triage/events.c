#include "cli/triage/events.h"

#include "base/system.h"
#include "cli/json_report.h"

#include <string.h>
#include <unistd.h>

#define MARK "runup-event "

/* A launcher passes on a line in one piece if it finds nothing else in the pipe. The line goes to
 * both streams, since the launcher's options may send one of them to a file. */
static void write_line(json_t *event) {
  char line[2 * RU_MESSAGE_SIZE] = MARK;
  size_t room = sizeof line - sizeof MARK - 1;
  size_t length = json_dumpb(event, line + strlen(MARK), room, JSON_COMPACT);
  json_decref(event);
  if (length == 0 || length > room)
    return;
  RU_APPEND(line, "\n");
  ru_wait_until_stderr_is_read();
  ru_write_fatal_message(line);
  (void)!write(STDOUT_FILENO, line, strlen(line));
}

void write_event(const ru_event *event, void *unused) {
  (void)unused;
  if (event->kind != RU_EVENT_DETAIL)
    write_line(json_pack("{si sI sb ss? ss?}", "kind", event->kind, "remedies",
                         (json_int_t)event->remedies, "open_mpi", event->is_open_mpi, "text",
                         event->text, "advice", event->advice));
}

/* Where messages work, only the forced check makes an error of another call's failure. */
static bool is_about_device_buffers(const runup_info *info, const runup_finding *finding) {
  return ru_starts_with(finding->id, "device-mpi-") ||
         (strcmp(finding->id, "host-mpi-broken") == 0 && info->device_mpi == RUNUP_WORKS);
}

void write_result_event(const runup_info *info) {
  job_events job = {0};
  for (const runup_finding *const *each = info->findings; *each; each++) {
    bool is_ours = is_about_device_buffers(info, *each);
    bool is_error = (*each)->severity == RUNUP_SEVERITY_ERROR;
    job.failures += strcmp((*each)->id, "device-mpi-mixed") == 0; /* which has no result */
    job.has_error = job.has_error || is_error;
    job.cannot_start = job.cannot_start || (is_error && !is_ours);
    size_t length = strlen((*each)->id) + strlen((*each)->seen) + strlen((*each)->remedy) + 16;
    if ((is_error || (is_ours && (*each)->severity == RUNUP_SEVERITY_WARNING)) &&
        strlen(job.words.text) + length < sizeof job.words.text)
      RU_APPEND(job.words.text, "[%s] %s\nTry: %s\n", (*each)->id, (*each)->seen, (*each)->remedy);
  }
  for (const runup_result *const *each = info->results; *each; each++)
    job.failures += (*each)->verdict == RUNUP_BROKEN;
  write_line(json_pack("{si si sb sb sb ss ss}", "verdict", info->device_mpi, "failures",
                       job.failures, "claimed", info->claim == RUNUP_CLAIM_YES, "error",
                       job.has_error, "cannot_start", job.cannot_start, "reason",
                       ru_printable(info->device_mpi_reason).text, "text", job.words.text));
}

static json_int_t number_at(const json_t *event, const char *key) {
  const json_t *value = json_object_get(event, key);
  return json_is_true(value) ? 1 : json_integer_value(value);
}

static void add_event(job_events *job, const json_t *event) {
  ru_event_kind kind = (ru_event_kind)number_at(event, "kind");
  job->has_started = true;
  job->is_open_mpi = job->is_open_mpi || number_at(event, "open_mpi");
  job->is_starting_mpi = kind == RU_EVENT_MPI_STEP;
  if (kind != RU_EVENT_FAILURE) {
    job->remedies_if_fatal = (ru_remedy_set)number_at(event, "remedies");
    RU_FORMAT(job->advice, "%s", text_at(event, "advice"));
  }
  if (kind == RU_EVENT_FAILURE) {
    job->remedies |= (ru_remedy_set)number_at(event, "remedies");
  } else if (kind == RU_EVENT_HOST_TRANSFER || kind == RU_EVENT_DEVICE_TRANSFER) {
    job->last_transfer = kind;
    if (!job->has_result)
      RU_FORMAT(job->words.text, "%s\n", text_at(event, "text"));
  } else if (json_object_get(event, "verdict")) {
    job->has_result = true;
    job->verdict = (runup_verdict)number_at(event, "verdict");
    job->failures = (int)number_at(event, "failures");
    job->is_claimed = number_at(event, "claimed");
    job->has_error = number_at(event, "error");
    job->cannot_start = number_at(event, "cannot_start");
    RU_FORMAT(job->reason.text, "%s", text_at(event, "reason"));
    RU_FORMAT(job->words.text, "%s", text_at(event, "text"));
  }
}

job_events take_events(char *output) {
  job_events job = {0};
  char *kept = output;
  for (char *line = output; *line;) {
    size_t length = strcspn(line, "\n");
    length += line[length] == '\n';
    const char *mark = memmem(line, length, MARK, strlen(MARK));
    json_t *event = mark ? json_loads(mark + strlen(MARK), JSON_DISABLE_EOF_CHECK, NULL) : NULL;
    if (event)
      add_event(&job, event);
    else
      kept = (char *)memmove(kept, line, length) + length;
    json_decref(event);
    line += length;
  }
  *kept = '\0';
  return job;
}
