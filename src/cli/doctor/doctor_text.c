#include "cli/doctor/doctor_text.h"

#include "cli/json_report.h"
#include "cli/node_map/node_map.h"
#include "cli/screen.h"
#include "findings/message.h"
#include "report/text_report.h"

#include <stdlib.h>
#include <string.h>

enum { VALUE_COLUMN = 18 }; /* as in the library's summary */

static int count_findings(runup_severity severity) {
  int count = 0;
  for (const runup_finding *const *each = runup_query()->findings; *each; each++)
    count += (*each)->severity == severity;
  return count;
}

bool has_finding(const char *id) {
  for (const runup_finding *const *each = runup_query()->findings; *each; each++)
    if (strcmp((*each)->id, id) == 0)
      return true;
  return false;
}

bool job_is_fit(bool strict) {
  return count_findings(RUNUP_SEVERITY_ERROR) == 0 &&
         !(strict && count_findings(RUNUP_SEVERITY_WARNING) > 0);
}

/* A route that this job lacks has not been tried. */
static const char *routes_tried(void) {
  bool on_node =
      runup_verdict_of(RUNUP_MEMORY_PROGRAM, RUNUP_OP_P2P, RUNUP_ROUTE_ON_NODE) == RUNUP_WORKS;
  if (runup_verdict_of(RUNUP_MEMORY_PROGRAM, RUNUP_OP_P2P, RUNUP_ROUTE_BETWEEN_NODES) ==
      RUNUP_WORKS)
    return on_node ? "" : " on one GPU of each node";
  return on_node ? " on one node" : " on one GPU";
}

static bool some_transfer_fails(const runup_info *info) {
  for (const runup_result *const *each = info->results; *each; each++)
    if ((*each)->verdict == RUNUP_BROKEN)
      return true;
  return has_finding("device-mpi-mixed");
}

/* What keeps "fit" from holding for every use of device buffers, or NULL. */
static const char *reservation(const runup_info *info) {
  if (info->device_mpi == RUNUP_BROKEN)
    return "only with host buffers or staging";
  if (info->device_mpi == RUNUP_UNTESTED)
    return "device buffers were not tried";
  if (some_transfer_fails(info))
    return "some device transfers fail";
  if (runup_verdict_of(RUNUP_MEMORY_PROGRAM, RUNUP_OP_ALLREDUCE, RUNUP_ROUTE_GROUP) ==
      RUNUP_UNTESTED)
    return "some transfers, such as collectives, were not tried";
  return NULL;
}

void print_verdict(FILE *out, bool strict, bool has_failed) {
  enum { RED = 31, GREEN, YELLOW };
  int errors = count_findings(RUNUP_SEVERITY_ERROR);
  int warnings = count_findings(RUNUP_SEVERITY_WARNING);
  bool is_fit = job_is_fit(strict) && !has_failed;
  const runup_info *info = runup_query();
  ru_text line = {"Fit to run"};
  if (!is_fit)
    RU_FORMAT(line.text, "Not fit to run%s",
              job_is_fit(false) && !has_failed ? " under --strict" : "");
  else if (info->device_mpi == RUNUP_WORKS)
    RU_APPEND(line.text, "%s", routes_tried());
  RU_APPEND(line.text, " with%s%s%s%s", info->mpi_library[0] ? " " : "out MPI", info->mpi_library,
            info->mpi_version[0] ? " " : "", info->mpi_version);
  if (is_fit && reservation(info))
    RU_APPEND(line.text, ", but %s", reservation(info));
  if (errors > 0)
    RU_APPEND(line.text, ": %d error%s", errors, errors == 1 ? "" : "s");
  if (warnings > 0)
    RU_APPEND(line.text, "%s %d warning%s", errors ? " and" : ":", warnings,
              warnings == 1 ? "" : "s");
  int colour = warnings > 0 || reservation(info) ? YELLOW : GREEN;
  if (out == stdout && wants_colour())
    (void)fprintf(out, "\033[1;%dm%s.\033[0m\n", is_fit ? colour : RED, line.text);
  else
    (void)fprintf(out, "%s.\n", line.text);
}

static void print_findings(FILE *out, runup_severity severity, bool verbose) {
  if (count_findings(severity) > 0)
    (void)fputc('\n', out);
  for (const runup_finding *const *each = runup_query()->findings; *each; each++) {
    if ((*each)->severity != severity)
      continue;
    /* Most notes need no action, but this one costs speed in every run. */
    bool is_brief =
        severity == RUNUP_SEVERITY_NOTE && !verbose && strcmp((*each)->id, "peer-copies-off") != 0;
    ru_long_text message = ru_finding_message(*each);
    message.text[strcspn(message.text, is_brief ? "\n" : "")] = '\0';
    print_hanging(out, 0, 4, message.text);
  }
}

static void print_summary_line(const char *line, void *out) {
  print_hanging(out, 0, VALUE_COLUMN, line);
}

static void print_field(FILE *out, const char *label, const char *value) {
  ru_long_text line;
  RU_FORMAT(line.text, "  %-*s%s", VALUE_COLUMN - 2, label, value);
  if (value[0])
    print_hanging(out, 0, VALUE_COLUMN, line.text);
}

static ru_long_text join(const json_t *list) {
  ru_long_text joined = {""};
  size_t i = 0;
  const json_t *each = NULL;
  json_array_foreach(list, i, each) {
    RU_APPEND(joined.text, "%s%s", i ? " " : "", json_string_value(each));
  }
  return joined;
}

static void print_environment(FILE *out, const json_t *environment, bool verbose) {
  print_field(out, "Job id", text_at(environment, "job_id"));
  if (!verbose)
    return;
  print_field(out, "Modules", join(json_object_get(environment, "modules")).text);
  print_field(out, "Libraries", join(json_object_get(environment, "libraries")).text);
  ru_long_text variables = {""};
  const char *name = NULL;
  json_t *value = NULL;
  json_object_foreach(json_object_get(environment, "variables"), name, value) {
    RU_APPEND(variables.text, "%s%s=%s", variables.text[0] ? " " : "", name,
              json_string_value(value));
  }
  print_field(out, "Variables", variables.text);
}

static void print_speeds(FILE *out, const json_t *speeds) {
  static const char *const ways[] = {"direct", "staged"};
  size_t i = 0;
  const json_t *speed = NULL;
  json_array_foreach(speeds, i, speed) {
    ru_text line;
    RU_FORMAT(line.text, "%s:", text_at(speed, "route"));
    for (int way = 0; way < RU_COUNT(ways); way++) {
      const json_t *figures = json_object_get(speed, ways[way]);
      if (json_is_object(figures))
        RU_APPEND(line.text, " %s %.1f us, %.2f GB/s%s", ways[way],
                  json_number_value(json_object_get(figures, "latency_seconds")) * 1e6,
                  json_number_value(json_object_get(figures, "bytes_per_second")) / 1e9,
                  way == 0 ? ";" : ".");
    }
    RU_APPEND(line.text, " Use %s.", text_at(speed, "use"));
    print_field(out, i == 0 ? "Speed" : "", line.text);
  }
}

static void print_changes(FILE *out, const json_t *changes, bool verbose) {
  enum { MOST_LINES = 12 };
  size_t count = json_array_size(changes);
  size_t shown = verbose || count <= MOST_LINES ? count : MOST_LINES - 1;
  (void)fprintf(out, "\n%s since the earlier report%s\n", count ? "Changed" : "Nothing has changed",
                count ? ":" : ".");
  for (size_t i = 0; i < shown; i++)
    print_wrapped(out, 2, json_string_value(json_array_get(changes, i)));
  if (shown < count)
    (void)fprintf(out, "  and %zu more, which --verbose lists\n", count - shown);
}

static int count_lines(const char *text) {
  int count = 0;
  for (; text && *text; text++)
    count += *text == '\n';
  return count;
}

static int lines_of_map(const node_map *map) {
  char *text = NULL;
  size_t length = 0;
  FILE *out = open_memstream(&text, &length);
  if (!out)
    return 0;
  node_map_print(map, out);
  int count = fclose(out) == 0 ? count_lines(text) : 0;
  free(text);
  return count;
}

/* The commonest kind of node is drawn even if there is no room. */
static bool print_map(FILE *out, const runup_rank *const *ranks, int room) {
  node_map map;
  if (!node_map_create(ranks, &map)) {
    perror("runup: the node map");
    return false;
  }
  node_map shown = map;
  while (shown.kind_count > 1 && lines_of_map(&shown) > room)
    shown.kind_count--;
  node_map_print(&shown, out);
  node_map_destroy(&map);
  return true;
}

static void print_all_but_map(FILE *out, const doctor_report *job, bool verbose) {
  enum { MOST_RANK_LINES = 16 }; /* a larger job has the node map and the JSON for that */
  static const runup_rank *const no_ranks[] = {NULL};
  const json_t *report = job->json;
  for (int severity = RUNUP_SEVERITY_ERROR; severity >= RUNUP_SEVERITY_NOTE; severity--)
    print_findings(out, (runup_severity)severity, verbose);
  (void)fputc('\n', out);
  ru_write_report(runup_query(), job->network,
                  verbose && runup_query()->size <= MOST_RANK_LINES ? job->ranks : no_ranks,
                  (job->is_checked ? RU_SHOW_DEVICE_BUFFERS : 0) | (verbose ? RU_SHOW_DETAILS : 0),
                  (ru_line_sink){print_summary_line, out});
  print_speeds(out, json_object_get(report, "speeds"));
  print_environment(out, json_object_get(report, "environment"), verbose);
  if (json_object_get(report, "changes"))
    print_changes(out, json_object_get(report, "changes"), verbose);
  (void)fputc('\n', out);
}

/* The map gets what the rest leaves of the screen. */
bool print_report(FILE *out, const doctor_report *report, bool verbose) {
  enum { LINES_BELOW_VERDICT = 59 };
  char *text = NULL;
  size_t length = 0;
  FILE *above = open_memstream(&text, &length);
  print_all_but_map(above ? above : out, report, verbose);
  if (above && fclose(above) == 0)
    (void)fputs(text, out);
  int room = LINES_BELOW_VERDICT - (verbose ? 0 : count_lines(text));
  free(text);
  return print_map(out, report->ranks, room);
}
