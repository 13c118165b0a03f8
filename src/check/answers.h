/* What the device-buffer check found. Every rank holds the same. */
#pragma once

#include "comm/comm.h"
#include "report/findings.h"

#include <runup/runup.h>

/* A path is an operation on a route. The first three are point-to-point, numbered as their
 * routes; the other operations follow in their own order. */
enum {
  RU_P2P_PATHS = RUNUP_ROUTE_GROUP,
  RU_PATH_COUNT = RU_P2P_PATHS + (int)RUNUP_OP_GET,
  RU_MEMORY_KINDS = RUNUP_MEMORY_POOL + 1,
  RU_CAUSE_TEXT_SIZE = 256
};

runup_operation ru_path_operation(int path);
runup_route ru_path_route(int path);
/* The RUNUP_OPS_* bit that asks for it. */
unsigned ru_path_ops(int path);
/* "on-node", "MPI_Allreduce". */
const char *ru_path_name(int path);

/* One fault shows differently on the two ends of a transfer. Later causes say more. */
typedef enum ru_cause {
  RU_CAUSE_NONE,
  RU_CAUSE_NOTHING_ARRIVED,
  RU_CAUSE_WRONG_DATA,
  RU_CAUSE_ZEROS,
  RU_CAUSE_GUARD_OVERWRITTEN,
  RU_CAUSE_MPI_ERROR,
  RU_CAUSE_CPU_TOUCH,
  RU_CAUSE_COPY_FAILED,
  /* These two are only ever foretold, in the message that a dying rank prints. */
  RU_CAUSE_CRASH,
  RU_CAUSE_HANG
} ru_cause;

typedef struct ru_outcome {
  runup_verdict verdict;
  ru_cause cause;
  bool host_fails_too;
  int rank, peer; /* that saw the failure, and that sent to it or -1 */
  size_t bytes, offset;
  char detail[RU_COMM_ERROR_SIZE];
} ru_outcome;

/* Broken beats works; of two failures, the smaller message wins and then the clearer cause. */
void ru_merge_outcomes(const void *lower, void *higher, size_t bytes);

/* Whether one kind of memory was tried. Later values win between ranks. */
typedef enum ru_decision {
  RU_NOT_CONSIDERED,
  RU_TRY,
  RU_TRY_MAY_BE_SLOW, /* the CPU can reach it, so a plain MPI may pass too */
  RU_TOO_RISKY,
  RU_UNSUPPORTED,
  RU_NOT_ALLOCATED
} ru_decision;

typedef struct ru_answers {
  runup_claim claim;
  runup_memory program_memory; /* plain, unless the program has an allocator */
  ru_decision decisions[RU_MEMORY_KINDS];
  ru_outcome outcomes[RU_MEMORY_KINDS][RU_PATH_COUNT];
  runup_verdict verdict;
  char reason[RU_SENTENCES_SIZE];
  unsigned capabilities;
  bool plain_is_usable; /* it works, or is assumed to */
} ru_answers;

/* For the paths of these RUNUP_OPS_* bits: broken if any is, else works if any does. */
runup_verdict ru_answers_verdict(const ru_answers *answers, runup_memory memory, unsigned ops);

/* Whether the public list of results has this entry. */
bool ru_answers_list(const ru_answers *answers, runup_memory memory, int path);
runup_result ru_result_view(const ru_answers *answers, runup_memory memory, int path,
                            char cause[RU_CAUSE_TEXT_SIZE]);

void ru_describe_cause(const ru_outcome *outcome, char text[RU_CAUSE_TEXT_SIZE]);
const char *ru_memory_name(runup_memory memory);
const char *ru_verdict_name(runup_verdict verdict);
const char *ru_claim_name(runup_claim claim);

/* The bits of runup_capability that go with these RUNUP_OPS_* bits. */
unsigned ru_capabilities_of_ops(unsigned ops);
