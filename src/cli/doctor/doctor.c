/* runup doctor */
#include "api/own_tools.h"
#include "base/env.h"
#include "base/system.h"
#include "cli/commands.h"
#include "cli/doctor/compare.h"
#include "cli/doctor/doctor_early_end.h"
#include "cli/doctor/doctor_text.h"
#include "cli/doctor/environment.h"
#include "cli/doctor/report_file.h"
#include "cli/doctor/speeds.h"
#include "cli/doctor/unfinished_report.h"
#include "cli/json_report.h"
#include "cli/node_map/node_map_show.h"
#include "cli/screen.h"
#include "cli/triage/events.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct doctor {
  bool json, deep, strict, verbose;
  bool for_triage; /* it writes events in place of a report */
  const char *svg, *output, *earlier_path;
  bool shows_trace, shows_progress;
  json_t *environment, *speeds, *earlier;
  bool has_read_earlier;
  ru_text why_unread;
  bool failed, init_would_fail;
} doctor;

static void require_success(doctor *self, runup_status status) {
  if (status != RUNUP_OK && runup_query()->self->rank <= 0)
    (void)fprintf(stderr, "%s\n", runup_last_error());
  self->failed = self->failed || status != RUNUP_OK;
}

/* ---- The report ---- */

/* Collective. Its JSON is NULL on all ranks but the first. */
static doctor_report gather_report(doctor *self, bool is_checked) {
  doctor_report report = {.is_checked = is_checked};
  require_success(self, runup_gather_ranks(&report.ranks));
  require_success(self, runup_survey_network(&report.network));
  if (!report.ranks[0])
    return report;
  report.json = json_of_job(runup_query(), report.network, report.ranks);
  if (self->init_would_fail)
    json_object_set(report.json, "started", json_false());
  add_libraries(self->environment);
  json_object_set(report.json, "environment", self->environment);
  if (self->speeds)
    json_object_set(report.json, "speeds", self->speeds);
  return report;
}

/* NULL if the file is not a report. Only rank 0 reads it, since other nodes may not have it, and
 * only once, since it may be a pipe. */
static const json_t *earlier_report(doctor *self) {
  if (!self->has_read_earlier)
    self->earlier = read_report_file(self->earlier_path, &self->why_unread);
  self->has_read_earlier = true;
  return self->earlier;
}

static bool add_changes(doctor *self, json_t *report) {
  const json_t *earlier = earlier_report(self);
  if (earlier)
    json_object_set_new(report, "changes", list_changes(earlier, report));
  else
    (void)fprintf(stderr, "runup: cannot compare with \"%s\": %s.\n",
                  ru_printable(self->earlier_path).text, self->why_unread.text);
  return earlier != NULL;
}

static bool save_report(const char *path, const json_t *report) {
  FILE *file = fopen(path, "we");
  bool is_saved = file && json_print(file, report);
  is_saved = file && fclose(file) == 0 && is_saved;
  if (!is_saved) {
    const char *cause = strerror(errno);
    (void)fprintf(stderr, "runup: cannot write \"%s\": %s.\n", ru_printable(path).text, cause);
  }
  return is_saved;
}

/* The earlier report is read first, since the new one may replace it. */
static bool print_results(doctor *self, const doctor_report *report) {
  bool is_compared = !self->earlier_path || add_changes(self, report->json);
  bool is_saved = !self->output || save_report(self->output, report->json);
  bool is_drawn = !self->svg || node_map_show(report->ranks, NULL, self->svg);
  if (!self->json)
    print_verdict(stdout, self->strict, self->failed);
  bool is_printed =
      self->json ? json_print(stdout, report->json) : print_report(stdout, report, self->verbose);
  is_printed = fflush(stdout) == 0 && is_printed; /* MPI may yet crash */
  return is_compared && is_saved && is_drawn && is_printed;
}

/* Collective. */
static void report_job(doctor *self) {
  doctor_report report = gather_report(self, true);
  unfinished_report_cancel();
  if (self->shows_progress)
    (void)fputs("\r\033[K", stderr);
  if (report.json && self->for_triage)
    write_result_event(runup_query());
  else if (report.json && !print_results(self, &report))
    self->failed = true;
  json_decref(report.json);
}

/* ---- The report of a job that ends early ---- */

/* Collective. */
static void keep_report_so_far(doctor *self, bool is_checked) {
  doctor_report report = gather_report(self, is_checked);
  if (report.json)
    keep_report(&report, self->verbose);
  json_decref(report.json);
}

/* Only rank 0 is told of the steps, the first of which comes before the GPU runtime and MPI start.
 * If it has no GPU, another rank is told of the transfers. */
static void follow_event(const ru_event *event, void *context) {
  static bool has_begun;
  const doctor *self = context;
  if (!event->text)
    return;
  if (!has_begun && event->kind == RU_EVENT_STEP) {
    if (self->output && !self->earlier_path) /* an old report must not pass for this job's */
      (void)!truncate(self->output, 0);
    unfinished_report_begin(self->json ? AS_JSON : AS_TEXT, self->output);
    keep_empty_report(self->environment);
    has_begun = true;
  }
  keep_last_step(event);
  if (self->shows_trace) {
    (void)fprintf(stderr, "runup: %s\n", event->text);
    ru_wait_until_stderr_is_read();
  } else if (self->shows_progress) {
    (void)fprintf(stderr, "\r%.70s\033[K", event->text);
  }
}

/* The report has the findings and the summary, so the library need not print them. */
static void ignore_message(runup_severity severity, const char *message, void *context) {
  (void)severity, (void)message, (void)context;
}

/* ---- The job ---- */

static void measure_routes(doctor *self) {
  runup_speed now[RUNUP_ROUTE_GROUP] = {RUNUP_SPEED_INIT, RUNUP_SPEED_INIT, RUNUP_SPEED_INIT};
  runup_speed earlier[RUNUP_ROUTE_GROUP] = {0};
  for (runup_route route = 0; route < RUNUP_ROUTE_GROUP && !self->failed; route++)
    require_success(self, runup_measure(route, &now[route]));
  if (self->earlier_path && runup_query()->self->rank == 0)
    read_speeds(earlier_report(self), earlier);
  if (!self->failed)
    require_success(self, runup_tool_compare_speeds(earlier, now));
  self->speeds = self->failed ? json_array() : json_of_speeds(now);
}

static void check(doctor *self, bool deep) {
  runup_check_options options = RUNUP_CHECK_OPTIONS_INIT;
  options.deep = deep;
  keep_report_so_far(self, deep);
  self->failed = runup_check(&options) != RUNUP_OK || self->failed;
}

/* If MPI cannot start on any rank, each would print the same report, so only the first does. */
static bool first_rank_reports_for_us(void) {
  return has_finding("gtl-missing") && runup_query()->self->rank > 0;
}

static int examine(doctor *self, int argc, char **argv) {
  runup_options options = RUNUP_OPTIONS_INIT;
  options.device_mpi = RUNUP_DEVICE_MPI_LATER; /* so that there is a report before it can crash */
  options.check_ops = self->deep ? RUNUP_OPS_P2P : RUNUP_OPS_COLLECTIVES;
  options.check_pool = self->deep ? RUNUP_POOL_OFF : RUNUP_POOL_ALL_ROUTES;
  options.report = RUNUP_REPORT_SUMMARY; /* for the findings that a quiet job leaves out */
  options.trace = RUNUP_TRACE_ON;
  options.exits_if_slow = 1;
  options.log = ignore_message;
  runup_tool_listen((ru_listener){self->for_triage ? write_event : follow_event, self});
  /* The file must tell of a crash too, and that needs the trace's events. */
  if (self->output && ru_span_is(ru_trim(ru_env_value(ru_environ(), "RUNUP_TRACE")), "off"))
    unsetenv("RUNUP_TRACE");
  /* If RUNUP_TRACE is set to anything but on, there is no trace to show. */
  self->shows_trace = self->verbose || ru_env_value(ru_environ(), "RUNUP_TRACE");
  self->shows_progress = !self->shows_trace && is_watched_by_a_person();
  self->environment = describe_environment();
  /* A user who keeps programs quiet still wants doctor to compare the nodes. */
  if (ru_span_is_one_of(ru_trim(ru_env_value(ru_environ(), "RUNUP_REPORT")), "findings,off"))
    unsetenv("RUNUP_REPORT");
  self->failed = runup_init(&argc, &argv, &options) != RUNUP_OK;

  /* Under RUNUP_DEVICE_MPI=auto or require, runup_init has checked already. */
  if (!self->failed && runup_query()->device_mpi == RUNUP_UNTESTED)
    check(self, false);
  self->init_would_fail = self->failed; /* since a program's runup_init includes that check */
  if (!self->failed && self->deep)
    check(self, true);
  if (!self->failed && runup_query()->device_mpi == RUNUP_WORKS) {
    keep_report_so_far(self, true);
    self->failed = runup_tool_check_mixed_pairs() != RUNUP_OK || self->failed;
  }
  if (!self->failed && self->deep)
    measure_routes(self);
  if (first_rank_reports_for_us())
    sleep(2); /* the first failed exit makes the launcher kill the rest */
  else
    report_job(self);
  unfinished_report_cancel();
  bool is_fit = job_is_fit(self->strict) && !self->failed;
  json_decref(self->speeds);
  json_decref(self->earlier);
  json_decref(self->environment);
  runup_finalize();
  return is_fit ? EXIT_SUCCESS : EXIT_FAILURE;
}

int doctor_main(int argc, char **argv) {
  static const struct option flags[] = {
      {"json", no_argument, NULL, 'j'},
      {"deep", no_argument, NULL, 'd'},
      {"strict", no_argument, NULL, 't'},
      {"verbose", no_argument, NULL, 'v'},
      {"svg", required_argument, NULL, 's'},
      {"output", required_argument, NULL, 'o'},
      {"events", no_argument, NULL, 'e'}, /* only triage gives this */
      {"compare", required_argument, NULL, 'c'},
      {"help", no_argument, NULL, 'h'},
      {0}};
  doctor self = {0};
  opterr = 0;
  for (int flag, at = 1; (flag = getopt_long(argc, argv, "+:h", flags, NULL)) != -1; at = optind) {
    if (flag == 'h') {
      puts(
          "runup doctor [--json] [--deep] [--strict] [--verbose] [--output FILE] [--compare FILE]\n"
          "             [--svg FILE] [--kokkos-...]\n"
          "  Run it under the job's own launcher line. It exits with 1 if a finding is an error.\n"
          "  --json     write the report as JSON\n"
          "  --deep     also try large and many messages, other memory and all operations, and\n"
          "             compare the speed of direct and staged transfers\n"
          "  --strict   exit with 1 on a warning too\n"
          "  --verbose  announce each step, and list every result, rank, library and variable\n"
          "  --output   also save the JSON report in a file\n"
          "  --compare  say what has changed since this JSON report; with --deep, speed too\n"
          "  --svg      also draw the nodes into a file");
      return EXIT_SUCCESS;
    }
    if (flag == '?' && strncmp(argv[at], "--kokkos-", strlen("--kokkos-")) != 0)
      return usage_error("doctor does not take", argv[at]);
    if (flag == ':')
      return usage_error("a value must follow", argv[at]);
    self.svg = flag == 's' ? optarg : self.svg;
    self.earlier_path = flag == 'c' ? optarg : self.earlier_path;
    self.output = flag == 'o' ? optarg : self.output;
    self.for_triage = self.for_triage || flag == 'e';
    self.json = self.json || flag == 'j';
    self.deep = self.deep || flag == 'd';
    self.strict = self.strict || flag == 't';
    self.verbose = self.verbose || flag == 'v';
  }
  if (optind < argc)
    return usage_error("doctor does not take", argv[optind]);
  return examine(&self, argc, argv);
}
