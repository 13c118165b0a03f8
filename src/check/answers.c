#include "check/answers.h"

runup_operation ru_path_operation(int path) {
  return path < RU_P2P_PATHS ? RUNUP_OP_P2P : (runup_operation)(path - RU_P2P_PATHS + 1);
}

runup_route ru_path_route(int path) {
  return path < RU_P2P_PATHS ? (runup_route)path : RUNUP_ROUTE_GROUP;
}

static const struct {
  const char *name, *path_name;
  unsigned ops;
} operations[] = {
    [RUNUP_OP_P2P] = {"p2p", NULL, RUNUP_OPS_P2P},
    [RUNUP_OP_ALLREDUCE] = {"allreduce", "MPI_Allreduce", RUNUP_OPS_COLLECTIVES},
    [RUNUP_OP_BCAST] = {"bcast", "MPI_Bcast", RUNUP_OPS_COLLECTIVES},
    [RUNUP_OP_ALLTOALL] = {"alltoall", "MPI_Alltoall", RUNUP_OPS_COLLECTIVES},
    [RUNUP_OP_IALLREDUCE] = {"iallreduce", "MPI_Iallreduce", RUNUP_OPS_NONBLOCKING_COLLECTIVES},
    [RUNUP_OP_IREDUCE] = {"ireduce", "MPI_Ireduce", RUNUP_OPS_NONBLOCKING_COLLECTIVES},
    [RUNUP_OP_IBCAST] = {"ibcast", "MPI_Ibcast", RUNUP_OPS_NONBLOCKING_COLLECTIVES},
    [RUNUP_OP_PUT] = {"put", "MPI_Put between fences", RUNUP_OPS_ONE_SIDED},
    [RUNUP_OP_GET] = {"get", "MPI_Get with a local flush", RUNUP_OPS_ONE_SIDED},
};

static const char *const route_names[] = {"self", "on-node", "between-nodes", "group"};

unsigned ru_path_ops(int path) {
  return operations[ru_path_operation(path)].ops;
}

const char *ru_path_name(int path) {
  return path < RU_P2P_PATHS ? route_names[path] : operations[ru_path_operation(path)].path_name;
}

const char *ru_memory_name(runup_memory memory) {
  static const char *const names[] = {"plain", "program", "managed", "pool"};
  return names[memory];
}

const char *ru_verdict_name(runup_verdict verdict) {
  static const char *const names[] = {"untested", "works", "broken"};
  return names[verdict];
}

const char *ru_claim_name(runup_claim claim) {
  static const char *const names[] = {"none", "no", "yes"};
  return names[claim];
}

static bool outranks(const ru_outcome *first, const ru_outcome *second) {
  if (first->verdict != second->verdict)
    return first->verdict > second->verdict;
  if (first->bytes != second->bytes)
    return (first->bytes < second->bytes) == (first->verdict == RUNUP_BROKEN);
  return first->cause >= second->cause;
}

void ru_merge_outcomes(const void *lower, void *higher, size_t bytes) {
  (void)bytes;
  if (outranks(lower, higher))
    *(ru_outcome *)higher = *(const ru_outcome *)lower;
}

runup_verdict ru_answers_verdict(const ru_answers *answers, runup_memory memory, unsigned ops) {
  runup_verdict verdict = RUNUP_UNTESTED;
  for (int path = 0; path < RU_PATH_COUNT; path++)
    if ((ru_path_ops(path) & ops) && answers->outcomes[memory][path].verdict > verdict)
      verdict = answers->outcomes[memory][path].verdict;
  return verdict;
}

bool ru_answers_list(const ru_answers *answers, runup_memory memory, int path) {
  return memory == answers->program_memory ||
         (answers->decisions[memory] != RU_NOT_CONSIDERED && path < RU_P2P_PATHS);
}

void ru_describe_cause(const ru_outcome *outcome, char text[RU_CAUSE_TEXT_SIZE]) {
  static const char *const words[] = {
      [RU_CAUSE_NONE] = "",
      [RU_CAUSE_NOTHING_ARRIVED] = "wrong data: nothing arrived",
      [RU_CAUSE_WRONG_DATA] = "wrong data arrived",
      [RU_CAUSE_ZEROS] = "wrong data: zeros arrived",
      [RU_CAUSE_GUARD_OVERWRITTEN] = "wrong data: the guard area around the target was overwritten",
      [RU_CAUSE_MPI_ERROR] = "MPI returned an error",
      [RU_CAUSE_CPU_TOUCH] = "MPI read or wrote the device buffer on the CPU",
      [RU_CAUSE_COPY_FAILED] = "the GPU runtime could not copy the buffer",
      [RU_CAUSE_CRASH] = "",
      [RU_CAUSE_HANG] = ""};
  ru_format(text, RU_CAUSE_TEXT_SIZE, "%s", words[outcome->cause]);
  if (outcome->detail[0])
    ru_append(text, RU_CAUSE_TEXT_SIZE, " (%s)", outcome->detail);
  if (outcome->host_fails_too)
    ru_append(text, RU_CAUSE_TEXT_SIZE, ", with host buffers too");
  ru_make_printable(text);
}

runup_result ru_result_view(const ru_answers *answers, runup_memory memory, int path,
                            char cause[RU_CAUSE_TEXT_SIZE]) {
  const ru_outcome *outcome = &answers->outcomes[memory][path];
  ru_describe_cause(outcome, cause);
  return (runup_result){.memory = memory,
                        .operation = ru_path_operation(path),
                        .route = ru_path_route(path),
                        .verdict = outcome->verdict,
                        .bytes = outcome->bytes,
                        .cause = cause,
                        .memory_name = ru_memory_name(memory),
                        .operation_name = operations[ru_path_operation(path)].name,
                        .route_name = route_names[ru_path_route(path)],
                        .verdict_name = ru_verdict_name(outcome->verdict)};
}

unsigned ru_capabilities_of_ops(unsigned ops) {
  _Static_assert(RUNUP_OPS_ONE_SIDED << RUNUP_CAP_DEVICE_MPI == 1 << RUNUP_CAP_DEVICE_ONE_SIDED,
                 "the two lists are in one order");
  return ops << RUNUP_CAP_DEVICE_MPI;
}
