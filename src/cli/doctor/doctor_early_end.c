#include "cli/doctor/doctor_early_end.h"

#include "base/text.h"
#include "cli/doctor/unfinished_report.h"
#include "cli/json_report.h"
#include "cli/screen.h"

#include <stdlib.h>

static void print_member(FILE *out, const char *key, const char *text) {
  json_t *value = json_string(text);
  if (!value)
    return;
  (void)fprintf(out, "\n  \"%s\": ", key);
  (void)json_dumpf(value, out, JSON_ENCODE_ANY);
  (void)fputc(',', out);
  json_decref(value);
}

static void keep_head(report_form form, const ru_event *event, const char *with_mpi) {
  char *text = NULL;
  size_t length = 0;
  FILE *out = open_memstream(&text, &length);
  if (!out)
    return;
  if (form == AS_JSON) {
    (void)fputc('{', out);
    print_member(out, "ended_in", event->text);
    print_member(out, "remedy", event->advice);
  } else {
    ru_long_text lines;
    RU_FORMAT(lines.text, event->advice ? "%s\nTry: %s" : "%s", event->text, event->advice);
    (void)fprintf(out, "Not fit to run%s: the job ended early. Its last step was:\n", with_mpi);
    print_wrapped(out, 2, lines.text);
  }
  if (fclose(out) == 0)
    unfinished_report_set_head(form, text);
  free(text);
}

void keep_last_step(const ru_event *event) {
  static ru_text with_mpi;
  if (event->mpi)
    RU_FORMAT(with_mpi.text, " with %s", event->mpi);
  keep_head(AS_TEXT, event, with_mpi.text);
  keep_head(AS_JSON, event, with_mpi.text);
}

/* The head opens the object, so its first character is left out. */
static void keep_json(const json_t *report) {
  char *text = json_dumps(report, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
  char *line = NULL;
  if (text && asprintf(&line, "%s\n", text + 1) > 0) {
    unfinished_report_set_body(AS_JSON, line);
    free(line);
  }
  free(text);
}

void keep_empty_report(json_t *environment) {
  static const runup_rank *const no_ranks[] = {NULL};
  static const runup_level *const no_levels[] = {NULL};
  json_t *report = json_of_job(runup_query(), &(runup_network){"unknown", no_levels}, no_ranks);
  json_object_set(report, "environment", environment);
  keep_json(report);
  json_decref(report);
}

void keep_report(const doctor_report *report, bool verbose) {
  keep_json(report->json);
  char *text = NULL;
  size_t length = 0;
  FILE *out = open_memstream(&text, &length);
  if (!out)
    return;
  print_report(out, report, verbose);
  if (fclose(out) == 0)
    unfinished_report_set_body(AS_TEXT, text);
  free(text);
}
