#include "cli/doctor/speeds.h"

#include "cli/json_report.h"

#include <string.h>

static const char *const routes[] = {[RUNUP_ROUTE_SELF] = "self",
                                     [RUNUP_ROUTE_ON_NODE] = "on-node",
                                     [RUNUP_ROUTE_BETWEEN_NODES] = "between-nodes"};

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

static json_t *json_of_figures(double latency, double bandwidth) {
  if (bandwidth == 0)
    return json_null();
  return json_pack("{sf sf}", "latency_seconds", latency, "bytes_per_second", bandwidth);
}

json_t *json_of_speeds(const runup_speed *speeds) {
  json_t *list = json_array();
  for (const runup_speed *speed = speeds; speed < speeds + RUNUP_ROUTE_GROUP; speed++)
    if (speed->staged_bandwidth > 0)
      json_array_append_new(
          list, json_pack("{ss so so ss}", "route", routes[speed - speeds], "direct",
                          json_of_figures(speed->direct_latency, speed->direct_bandwidth), "staged",
                          json_of_figures(speed->staged_latency, speed->staged_bandwidth), "use",
                          advice_for(speed)));
  return list;
}

static double number_at(const json_t *object, const char *key) {
  return json_number_value(json_object_get(object, key));
}

static void read_figures(const json_t *figures, double *latency, double *bandwidth) {
  *latency = number_at(figures, "latency_seconds");
  *bandwidth = number_at(figures, "bytes_per_second");
}

void read_speeds(const json_t *report, runup_speed *speeds) {
  const runup_info *job = runup_query();
  if (number_at(report, "size") * job->node_count != number_at(report, "nodes") * job->size)
    return;
  size_t i = 0;
  const json_t *each = NULL;
  json_array_foreach(json_object_get(report, "speeds"), i, each) {
    for (runup_speed *speed = speeds; speed < speeds + RUNUP_ROUTE_GROUP; speed++) {
      if (strcmp(text_at(each, "route"), routes[speed - speeds]) != 0)
        continue;
      read_figures(json_object_get(each, "direct"), &speed->direct_latency,
                   &speed->direct_bandwidth);
      read_figures(json_object_get(each, "staged"), &speed->staged_latency,
                   &speed->staged_bandwidth);
    }
  }
}
