#include "check/results.h"

#include <sys/param.h>

#define P2P(name, route)                                                                           \
  { name, "p2p", RUNUP_OP_P2P, RUNUP_ROUTE_##route, RUNUP_OPS_P2P, RUNUP_CAP_DEVICE_MPI, false }
#define GROUP(name, operation, operation_name, kind, is_bounded)                                   \
  {                                                                                                \
    name, operation_name, RUNUP_OP_##operation, RUNUP_ROUTE_GROUP, RUNUP_OPS_##kind,               \
        RUNUP_CAP_DEVICE_##kind, is_bounded                                                        \
  }
#define EXTRA(name, operation, route, kind)                                                        \
  { name, "", RU_OP_##operation, RUNUP_ROUTE_##route, RUNUP_OPS_##kind, .is_bounded = true }
#define MIXED(name, operation, route)                                                              \
  { name, "", RU_OP_##operation, RUNUP_ROUTE_##route, .ops = 0 }

const ru_path ru_paths[RU_ALL_PATH_COUNT] = {
    [RU_PATH_SELF] = P2P("self", SELF),
    [RU_PATH_ON_NODE] = P2P("on-node", ON_NODE),
    [RU_PATH_BETWEEN_NODES] = P2P("between-nodes", BETWEEN_NODES),
    [RU_PATH_ALLREDUCE] = GROUP("MPI_Allreduce", ALLREDUCE, "allreduce", COLLECTIVES, false),
    [RU_PATH_BCAST] = GROUP("MPI_Bcast", BCAST, "bcast", COLLECTIVES, false),
    [RU_PATH_ALLTOALL] = GROUP("MPI_Alltoall", ALLTOALL, "alltoall", COLLECTIVES, true),
    [RU_PATH_IALLREDUCE] =
        GROUP("MPI_Iallreduce", IALLREDUCE, "iallreduce", NONBLOCKING_COLLECTIVES, false),
    [RU_PATH_IREDUCE] = GROUP("MPI_Ireduce", IREDUCE, "ireduce", NONBLOCKING_COLLECTIVES, false),
    [RU_PATH_IBCAST] = GROUP("MPI_Ibcast", IBCAST, "ibcast", NONBLOCKING_COLLECTIVES, false),
    [RU_PATH_PUT] = GROUP("MPI_Put between fences", PUT, "put", ONE_SIDED, true),
    [RU_PATH_GET] = GROUP("MPI_Get with a local flush", GET, "get", ONE_SIDED, true),
    [RU_PATH_REDUCE] = EXTRA("MPI_Reduce", REDUCE, GROUP, COLLECTIVES),
    [RU_PATH_ALLREDUCE_IN_PLACE] =
        EXTRA("MPI_Allreduce in place", ALLREDUCE_IN_PLACE, GROUP, COLLECTIVES),
    [RU_PATH_SCAN] = EXTRA("MPI_Scan", SCAN, GROUP, COLLECTIVES),
    [RU_PATH_REDUCE_SCATTER] = EXTRA("MPI_Reduce_scatter", REDUCE_SCATTER, GROUP, COLLECTIVES),
    [RU_PATH_REDUCE_SCATTER_BLOCK] =
        EXTRA("MPI_Reduce_scatter_block", REDUCE_SCATTER_BLOCK, GROUP, COLLECTIVES),
    [RU_PATH_ALLTOALL_IN_PLACE] =
        EXTRA("MPI_Alltoall in place", ALLTOALL_IN_PLACE, GROUP, COLLECTIVES),
    [RU_PATH_IALLTOALL] = EXTRA("MPI_Ialltoall", IALLTOALL, GROUP, NONBLOCKING_COLLECTIVES),
    /* These count as collectives, so that RUNUP_CHECK_OPS=p2p leaves out every extra trial. */
    [RU_PATH_DERIVED_SELF] = EXTRA("a derived datatype, self", DERIVED_TYPE, SELF, COLLECTIVES),
    [RU_PATH_DERIVED_ON_NODE] =
        EXTRA("a derived datatype, on-node", DERIVED_TYPE, ON_NODE, COLLECTIVES),
    [RU_PATH_DERIVED_BETWEEN_NODES] =
        EXTRA("a derived datatype, between-nodes", DERIVED_TYPE, BETWEEN_NODES, COLLECTIVES),
    [RU_PATH_MIXED_SELF] =
        EXTRA("a message to itself through host memory", MIXED, SELF, COLLECTIVES),
    [RU_PATH_PACK] = EXTRA("MPI_Pack and MPI_Unpack", PACK, SELF, COLLECTIVES),
    [RU_PATH_TO_DEVICE_ON_NODE] = MIXED("host to device, on-node", TO_DEVICE, ON_NODE),
    [RU_PATH_TO_HOST_ON_NODE] = MIXED("device to host, on-node", TO_HOST, ON_NODE),
    [RU_PATH_TO_DEVICE_BETWEEN_NODES] =
        MIXED("host to device, between-nodes", TO_DEVICE, BETWEEN_NODES),
    [RU_PATH_TO_HOST_BETWEEN_NODES] =
        MIXED("device to host, between-nodes", TO_HOST, BETWEEN_NODES),
};

const char *const ru_memory_names[] = {[RUNUP_MEMORY_PLAIN] = "plain",
                                       [RUNUP_MEMORY_PROGRAM] = "program",
                                       [RUNUP_MEMORY_MANAGED] = "managed",
                                       [RUNUP_MEMORY_POOL] = "pool"};

const char *const ru_verdict_names[] = {
    [RUNUP_UNTESTED] = "untested", [RUNUP_WORKS] = "works", [RUNUP_BROKEN] = "broken"};

const char *const ru_claim_names[] = {
    [RUNUP_CLAIM_NONE] = "none", [RUNUP_CLAIM_NO] = "no", [RUNUP_CLAIM_YES] = "yes"};

static bool outranks(const ru_outcome *first, const ru_outcome *second) {
  if (first->verdict != second->verdict)
    return first->verdict > second->verdict;
  if (first->bytes != second->bytes)
    return (first->bytes < second->bytes) == (first->verdict == RUNUP_BROKEN);
  return first->cause >= second->cause;
}

void ru_merge_outcomes(const void *lower, void *higher, size_t bytes) {
  (void)bytes;
  const ru_outcome *first = lower;
  ru_outcome *second = higher;
  bool both_have_times = first->least_seconds > 0 && second->least_seconds > 0;
  double least = both_have_times ? MIN(first->least_seconds, second->least_seconds)
                                 : first->least_seconds + second->least_seconds;
  double most = MAX(first->most_seconds, second->most_seconds);
  if (outranks(first, second))
    *second = *first;
  second->least_seconds = least;
  second->most_seconds = most;
}

runup_verdict ru_results_verdict(const ru_check_results *results, runup_memory memory,
                                 unsigned ops) {
  runup_verdict verdict = RUNUP_UNTESTED;
  for (int path = 0; path < RU_PATH_COUNT; path++)
    if ((ru_paths[path].ops & ops) && results->outcomes[memory][path].verdict > verdict)
      verdict = results->outcomes[memory][path].verdict;
  return verdict;
}

bool ru_result_is_listed(const ru_check_results *results, runup_memory memory, int path) {
  return memory == results->program_memory ||
         (results->policies[memory] != RU_NOT_CONSIDERED && ru_is_p2p(path));
}

ru_text ru_describe_transfer(int path, size_t bytes, int from, int to) {
  ru_text words = {"an 8-byte message"};
  bool is_message = ru_is_p2p(path) || ru_is_mixed_pair(path);
  if (!is_message || bytes != 8)
    RU_FORMAT(words.text, "%s of %s", is_message ? "a message" : ru_paths[path].name,
              ru_size_to_text(bytes).text);
  if (path == RU_PATH_SELF)
    RU_APPEND(words.text, " from a rank to itself");
  else if (is_message)
    RU_APPEND(words.text, " from rank %d to rank %d %s", from, to,
              ru_paths[path].route == RUNUP_ROUTE_ON_NODE ? "within a node" : "between nodes");
  if (ru_is_mixed_pair(path))
    RU_APPEND(words.text, ", from %s memory",
              ru_paths[path].operation == RU_OP_TO_HOST ? "device to host" : "host to device");
  return words;
}

ru_text ru_describe_cause(const ru_outcome *outcome) {
  static const char *const words[] = {
      [RU_CAUSE_NONE] = "",
      [RU_CAUSE_NOTHING_ARRIVED] = "nothing arrived",
      [RU_CAUSE_WRONG_DATA] = "wrong data arrived",
      [RU_CAUSE_ZEROS] = "zeros arrived",
      [RU_CAUSE_GUARD_OVERWRITTEN] = "bytes beside the receive buffer were overwritten",
      [RU_CAUSE_MPI_ERROR] = "MPI returned an error",
      [RU_CAUSE_CPU_TOUCH] = "MPI read or wrote the device buffer on the CPU",
      [RU_CAUSE_COPY_FAILED] = "the GPU runtime could not copy the buffer"};
  ru_text cause;
  RU_FORMAT(cause.text, "%s", words[outcome->cause]);
  if (outcome->detail[0])
    RU_APPEND(cause.text, " (%s)", outcome->detail);
  if (outcome->host_fails_too)
    RU_APPEND(cause.text, ", with host buffers too");
  return ru_printable(cause.text);
}

runup_result ru_result_view(const ru_check_results *results, runup_memory memory, int path,
                            ru_text *cause) {
  const ru_outcome *outcome = &results->outcomes[memory][path];
  *cause = ru_describe_cause(outcome);
  return (runup_result){.memory = memory,
                        .operation = (runup_operation)ru_paths[path].operation,
                        .route = ru_paths[path].route,
                        .verdict = outcome->verdict,
                        .bytes = outcome->bytes,
                        .cause = cause->text,
                        .memory_name = ru_memory_names[memory],
                        .operation_name = ru_paths[path].operation_name,
                        .route_name = ru_is_p2p(path) ? ru_paths[path].name : "group",
                        .verdict_name = ru_verdict_names[outcome->verdict]};
}

unsigned ru_capabilities_of_ops(unsigned ops) {
  unsigned capabilities = 0;
  for (int path = 0; path < RU_PATH_COUNT; path++)
    if (ru_paths[path].ops & ops)
      capabilities |= 1U << ru_paths[path].capability;
  return capabilities;
}
