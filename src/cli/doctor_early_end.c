#include "cli/doctor_early_end.h"

#include "cli/doctor_text.h"
#include "cli/json_report.h"
#include "cli/screen.h"
#include "cli/unfinished_report.h"

#include <stdlib.h>

void keep_last_step(const char *step, bool as_json) {
  char *text = NULL;
  size_t length = 0;
  FILE *out = open_memstream(&text, &length);
  if (!out)
    return;
  if (as_json) {
    json_t *value = json_string(step);
    (void)fputs("{\n  \"ended_in\": ", out);
    (void)json_dumpf(value, out, JSON_ENCODE_ANY);
    (void)fputc(',', out);
    json_decref(value);
  } else {
    (void)fputs("Not fit to run: the job ended early. Its last step was:\n", out);
    print_wrapped(out, 2, step);
  }
  if (fclose(out) == 0)
    unfinished_report_set_head(text);
  free(text);
}

/* The head opens the object, so its first character is left out. */
static void keep_json(const json_t *report) {
  char *text = json_dumps(report, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
  char *line = NULL;
  if (text && asprintf(&line, "%s\n", text + 1) > 0) {
    unfinished_report_set_body(line);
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

bool keep_report(const json_t *report, bool as_json, bool verbose) {
  if (as_json) {
    if (report)
      keep_json(report);
    return true;
  }
  char *text = NULL;
  size_t length = 0;
  FILE *out = open_memstream(&text, &length);
  bool is_made = print_report(out ? out : stdout, report, verbose);
  if (out && fclose(out) == 0)
    unfinished_report_set_body(text);
  free(text);
  return is_made;
}
