/* runup doctor */
#include "base/text.h"
#include "cli/commands.h"
#include "cli/json_report.h"
#include "cli/node_map.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct doctor {
  bool json, deep;
  const char *svg;
  FILE *progress;
  bool failed;
} doctor;

static void print_line(FILE *stream, const char *line) {
  (void)fprintf(stream, "%s\n", line);
  (void)fflush(stream); /* the next transfer may be the last thing that this process does */
}

/* Findings come with the report, so only the announcements are printed as they happen. */
static void show_progress(runup_severity severity, const char *message, void *context) {
  const doctor *self = context;
  if (severity == RUNUP_SEVERITY_TRACE)
    print_line(self->progress, message);
}

static void show_report(runup_severity severity, const char *message, void *context) {
  (void)severity, (void)context;
  print_line(stdout, message);
}

static void require_success(doctor *self, runup_status status) {
  if (status != RUNUP_OK && runup_query()->self->rank <= 0)
    print_line(stderr, runup_last_error());
  self->failed = self->failed || status != RUNUP_OK;
}

static const char *advice_for(const runup_speed *speed) {
  bool small = speed->direct_latency <= speed->staged_latency;
  bool large = speed->direct_bandwidth >= speed->staged_bandwidth;
  if (speed->direct_bandwidth == 0 || (!small && !large))
    return "staged";
  if (small && large)
    return "direct";
  return small ? "direct for small messages, staged for large ones"
               : "staged for small messages, direct for large ones";
}

static void print_speed(FILE *stream, const char *route, const runup_speed *speed) {
  char line[256];
  RU_FORMAT(line, "speed %s: ", route);
  if (speed->direct_bandwidth > 0)
    RU_APPEND(line, "direct %.1f us, %.2f GB/s; ", speed->direct_latency * 1e6,
              speed->direct_bandwidth / 1e9);
  RU_APPEND(line, "staged %.1f us, %.2f GB/s. Use %s.", speed->staged_latency * 1e6,
            speed->staged_bandwidth / 1e9, advice_for(speed));
  print_line(stream, line);
}

static json_t *measure_routes(doctor *self) {
  static const char *const routes[] = {[RUNUP_ROUTE_SELF] = "self",
                                       [RUNUP_ROUTE_ON_NODE] = "on-node",
                                       [RUNUP_ROUTE_BETWEEN_NODES] = "between-nodes"};
  json_t *speeds = json_array();
  for (int route = 0; route < RU_COUNT(routes) && !self->failed; route++) {
    runup_speed speed = RUNUP_SPEED_INIT;
    require_success(self, runup_measure((runup_route)route, &speed));
    if (self->failed || speed.staged_bandwidth == 0 || runup_query()->self->rank != 0)
      continue;
    print_speed(self->progress, routes[route], &speed);
    json_array_append_new(speeds, json_of_speed(routes[route], &speed, advice_for(&speed)));
  }
  return speeds;
}

/* A large job gets no line for each rank, since the node map shows them. */
static runup_report_level level_of_detail(void) {
  enum { MOST_RANK_LINES = 16 };
  return runup_query()->size <= MOST_RANK_LINES ? RUNUP_REPORT_RANKS : RUNUP_REPORT_SUMMARY;
}

/* The speeds, or NULL. */
static json_t *run_deep_check(doctor *self) {
  if (!self->json) {
    require_success(self, runup_report(level_of_detail(), show_report, NULL));
    self->progress = stdout;
  }
  runup_check_options options = RUNUP_CHECK_OPTIONS_INIT;
  options.deep = 1;
  self->failed = runup_check(&options) != RUNUP_OK || self->failed;
  if (!self->json)
    require_success(self, runup_report(RUNUP_REPORT_SUMMARY, show_report, NULL));
  return measure_routes(self);
}

static void print_json(doctor *self, const runup_rank *const *ranks, json_t *speeds) {
  const runup_network *network = NULL;
  require_success(self, runup_survey_network(&network));
  if (!ranks[0])
    return;
  json_t *report = json_of_job(runup_query(), network, ranks);
  if (speeds)
    json_object_set(report, "speeds", speeds);
  self->failed = !json_print(report) || self->failed;
}

static void print_results(doctor *self, json_t *speeds) {
  if (!self->json && !speeds)
    require_success(self, runup_report(level_of_detail(), show_report, NULL));
  const runup_rank *const *ranks = NULL;
  require_success(self, runup_gather_ranks(&ranks));
  if (self->json)
    print_json(self, ranks, speeds);
  if (!ranks[0])
    return;
  if (!self->json)
    print_line(stdout, "");
  self->failed = !node_map_show(ranks, self->json ? NULL : stdout, self->svg) || self->failed;
}

/* If MPI cannot start on any rank, each would print the same report, so only the first does. */
static bool first_rank_reports_for_us(void) {
  const runup_info *info = runup_query();
  for (const runup_finding *const *finding = info->findings; *finding; finding++)
    if (strcmp((*finding)->id, "gtl-missing") == 0)
      return info->self->rank > 0;
  return false;
}

static int examine(doctor *self, int argc, char **argv) {
  runup_options options = RUNUP_OPTIONS_INIT;
  options.check_ops = self->deep ? RUNUP_OPS_P2P : RUNUP_OPS_COLLECTIVES;
  options.check_pool = self->deep ? RUNUP_POOL_OFF : RUNUP_POOL_ALL_ROUTES;
  options.report = RUNUP_REPORT_SUMMARY; /* for the findings that a quiet job leaves out */
  options.trace = RUNUP_TRACE_ON;
  options.exits_if_slow = 1;
  options.log = show_progress;
  options.log_context = self;
  self->failed = runup_init(&argc, &argv, &options) != RUNUP_OK;

  json_t *speeds = self->deep && !self->failed ? run_deep_check(self) : NULL;
  if (first_rank_reports_for_us())
    sleep(2); /* the first failed exit makes the launcher kill the rest */
  else
    print_results(self, speeds);
  json_decref(speeds);
  runup_finalize();
  return self->failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

int doctor_main(int argc, char **argv) {
  static const struct option flags[] = {{"json", no_argument, NULL, 'j'},
                                        {"deep", no_argument, NULL, 'd'},
                                        {"svg", required_argument, NULL, 's'},
                                        {"help", no_argument, NULL, 'h'},
                                        {0}};
  doctor self = {.progress = stderr};
  opterr = 0;
  for (int flag, at = 1; (flag = getopt_long(argc, argv, "+:h", flags, NULL)) != -1; at = optind) {
    if (flag == 'h') {
      puts("runup doctor [--json] [--deep] [--svg FILE] [--kokkos-...]\n"
           "  Run it under the job's own launcher line. It exits with 1 if a finding is an error.\n"
           "  --json  write the report as JSON\n"
           "  --svg   also draw the nodes into a file\n"
           "  --deep  also try large and many messages, other memory and all operations, and\n"
           "          compare the speed of direct and staged transfers");
      return EXIT_SUCCESS;
    }
    if (flag == '?' && strncmp(argv[at], "--kokkos-", strlen("--kokkos-")) != 0)
      return usage_error("doctor does not take", argv[at]);
    if (flag == ':')
      return usage_error("a value must follow", argv[at]);
    self.svg = flag == 's' ? optarg : self.svg;
    self.json = self.json || flag == 'j';
    self.deep = self.deep || flag == 'd';
  }
  if (optind < argc)
    return usage_error("doctor does not take", argv[optind]);
  return examine(&self, argc, argv);
}
