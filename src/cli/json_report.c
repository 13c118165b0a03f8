#include "cli/json_report.h"

#include "api/own_tools.h"

enum { SCHEMA = 1 };

/* A launcher puts its label before each piece that it reads, so the pieces must be whole lines.
 * MPICH turns buffering off. */
bool json_print(FILE *out, const json_t *report) {
  static char line[BUFSIZ];
  if (out == stdout)
    (void)setvbuf(out, line, _IOLBF, sizeof line);
  return json_dumpf(report, out, JSON_INDENT(2) | JSON_REAL_PRECISION(6)) == 0 &&
         fputc('\n', out) != EOF && fflush(out) == 0;
}

const char *text_at(const json_t *object, const char *key) {
  const char *text = json_string_value(json_object_get(object, key));
  return text ? text : "";
}

static const char *or_null(const char *text) {
  return text[0] ? text : NULL;
}

static json_t *json_of_numa(int numa) {
  return numa < 0 ? json_null() : json_integer(numa);
}

static json_t *json_of_device(const runup_device *device) {
  if (!device)
    return json_null();
  return json_pack("{si si ss ss ss ss s[ii] sI si so ss? ss? si}", "index", device->index, "count",
                   device->count, "pci", device->pci, "uuid", device->uuid, "name", device->name,
                   "architecture", device->architecture, "compute_capability", device->major,
                   device->minor, "memory_bytes", (json_int_t)device->memory_bytes, "ranks",
                   device->ranks, "numa", json_of_numa(device->numa), "xnack",
                   or_null(device->xnack), "path", or_null(device->path), "offload_index",
                   device->offload_index);
}

static json_t *json_of_devices(const runup_device *const *devices) {
  json_t *list = json_array();
  for (; *devices; devices++)
    json_array_append_new(list, json_of_device(*devices));
  return list;
}

static json_t *json_of_rank(const runup_rank *rank) {
  return json_pack("{si ss si si si ss ss ss sb so ss so ss? sb so ss? ss?}", "rank", rank->rank,
                   "host", rank->host, "node", rank->node, "local_rank", rank->local_rank,
                   "local_size", rank->local_size, "local_rank_source", rank->local_rank_source,
                   "cpus", rank->cpus, "binding", rank->binding, "bound_before_mpi",
                   rank->bound_before_mpi, "device", json_of_device(rank->device), "planning",
                   rank->planning, "numa", json_of_numa(rank->numa), "network_card",
                   or_null(rank->network_card), "far", rank->far, "devices",
                   json_of_devices(rank->devices), "memory_domains", or_null(rank->memory_domains),
                   "card_variables", or_null(rank->card_variables));
}

static json_t *json_of_ranks(const runup_rank *const *ranks) {
  json_t *list = json_array();
  for (; *ranks; ranks++)
    json_array_append_new(list, json_of_rank(*ranks));
  return list;
}

static json_t *json_of_device_mpi(const runup_info *info) {
  json_t *list = json_array();
  for (const runup_result *const *each = info->results; *each; each++) {
    const runup_result *result = *each;
    json_array_append_new(list,
                          json_pack("{ss ss ss ss sI ss}", "memory", result->memory_name,
                                    "operation", result->operation_name, "route",
                                    result->route_name, "verdict", result->verdict_name, "bytes",
                                    (json_int_t)result->bytes, "cause", result->cause));
  }
  return json_pack("{sb ss ss ss so}", "usable", runup_has(RUNUP_CAP_DEVICE_MPI), "verdict",
                   info->device_mpi_name, "reason", info->device_mpi_reason, "claim",
                   info->claim_name, "results", list);
}

static json_t *json_of_hosts(const ru_host_set *hosts) {
  json_t *names = json_array();
  for (const ru_host_range *each = hosts->ranges; each < hosts->ranges + hosts->range_count; each++)
    for (int number = each->first; number <= each->last; number++)
      json_array_append_new(names, json_string(ru_host_in(each, number).text));
  return names;
}

static json_t *json_of_findings(const runup_finding *const *findings) {
  json_t *list = json_array();
  for (; *findings; findings++) {
    const runup_finding *finding = *findings;
    json_array_append_new(list, json_pack("{ss ss ss ss si ss so ss ss}", "id", finding->id,
                                          "severity", finding->severity_name, "step", finding->step,
                                          "ranks", finding->ranks, "rank_count",
                                          finding->rank_count, "host", finding->host, "hosts",
                                          json_of_hosts(runup_tool_hosts_of(finding)), "seen",
                                          finding->seen, "remedy", finding->remedy));
  }
  return list;
}

static json_t *json_of_steps(const runup_step *const *steps) {
  json_t *list = json_array();
  for (; *steps; steps++)
    json_array_append_new(
        list, json_pack("{ss sf}", "name", (*steps)->name, "seconds", (*steps)->seconds));
  return list;
}

static json_t *json_of_mpi(const runup_info *info) {
  if (!info->mpi_library[0])
    return json_null();
  return json_pack("{ss ss ss}", "library", info->mpi_library, "version", info->mpi_version,
                   "thread_level", info->thread_level_name);
}

static json_t *json_of_network(const runup_network *network) {
  json_t *list = json_array();
  for (const runup_level *const *level = network->levels; *level; level++)
    json_array_append_new(list,
                          json_pack("{ss si}", "name", (*level)->name, "count", (*level)->count));
  return json_pack("{ss so}", "source", network->source, "levels", list);
}

json_t *json_of_plan(const runup_rank *const *ranks) {
  return json_pack("{si so}", "schema", SCHEMA, "ranks", json_of_ranks(ranks));
}

json_t *json_of_job(const runup_info *info, const runup_network *network,
                    const runup_rank *const *ranks) {
  return json_pack("{si sb ss ss ss ss? ss? so ss si si so so so so so}", "schema", SCHEMA,
                   "started", info->started, "version", info->version, "backend", info->backend,
                   "compiler", info->compiler, "gpu_runtime", or_null(info->gpu_runtime), "kokkos",
                   or_null(info->kokkos_version), "mpi", json_of_mpi(info), "order",
                   info->order_name, "size", info->size, "nodes", info->node_count, "ranks",
                   json_of_ranks(ranks), "network", json_of_network(network), "device_mpi",
                   json_of_device_mpi(info), "findings", json_of_findings(info->findings), "steps",
                   json_of_steps(info->steps));
}
