/* What the device-buffer check found. Every rank holds the same. */
#pragma once

#include "base/text.h"
#include "check/staging_plan.h"
#include "comm/comm.h"

enum { RU_MEMORY_KINDS = RUNUP_MEMORY_POOL + 1 };

typedef struct ru_path {
  const char *name; /* in messages: "on-node", "MPI_Allreduce" */
  const char *operation_name;
  ru_operation operation;
  runup_route route;
  unsigned ops;                /* the RUNUP_OPS_* bit that asks for it */
  runup_capability capability; /* granted only if this path works */
  bool is_bounded;             /* it is tried in the small groups of routes.h */
} ru_path;

extern const ru_path ru_paths[RU_ALL_PATH_COUNT];

/* Whether each rank has one peer to send to and one to receive from, which may be itself. */
static inline bool ru_has_peers(int path) {
  return ru_paths[path].route != RUNUP_ROUTE_GROUP;
}

static inline bool ru_is_p2p(int path) {
  return ru_paths[path].operation == RUNUP_OP_P2P;
}

/* A message between two ranks, with host memory at one end and device memory at the other. */
static inline bool ru_is_mixed_pair(int path) {
  return ru_paths[path].operation == RU_OP_TO_DEVICE || ru_paths[path].operation == RU_OP_TO_HOST;
}

/* A ranking. One fault shows differently on the two ends of a transfer, and the later cause is
 * reported, since it says more. */
typedef enum ru_cause {
  RU_CAUSE_NONE,
  RU_CAUSE_NOTHING_ARRIVED,
  RU_CAUSE_WRONG_DATA,
  RU_CAUSE_ZEROS,
  RU_CAUSE_GUARD_OVERWRITTEN,
  RU_CAUSE_MPI_ERROR,
  RU_CAUSE_CPU_TOUCH,
  RU_CAUSE_COPY_FAILED
} ru_cause;

typedef struct ru_outcome {
  runup_verdict verdict;
  ru_cause cause;
  bool host_fails_too;
  int rank, peer; /* that saw the failure, and that sent to it in a message */
  size_t bytes, offset;
  char detail[RU_COMM_ERROR_SIZE];
  double least_seconds, most_seconds; /* of each rank's quickest transfer; 0 if none has one */
} ru_outcome;

/* Broken beats works; of two failures, the smaller message wins and then the clearer cause. */
void ru_merge_outcomes(const void *lower, void *higher, size_t bytes);

/* Whether one kind of memory is tried. A ranking: where ranks differ, all take the highest. */
typedef enum ru_probe_policy {
  RU_NOT_CONSIDERED,
  RU_TRY,
  RU_TRY_MAY_BE_SLOW, /* the CPU can reach it, so a plain MPI may pass too */
  RU_TOO_RISKY,       /* it could crash, and nothing says whether MPI supports it */
  RU_UNSUPPORTED,     /* it could crash, and MPI is known not to support it */
  RU_NOT_ALLOCATED
} ru_probe_policy;

typedef struct ru_check_results {
  runup_claim claim;
  runup_memory program_memory; /* plain, unless the program has an allocator */
  ru_probe_policy policies[RU_MEMORY_KINDS];
  ru_outcome outcomes[RU_MEMORY_KINDS][RU_PATH_COUNT];
  runup_verdict verdict;
  char reason[RU_SENTENCES_SIZE];
  unsigned capabilities;
  ru_staging_plan staging;
  bool plain_is_usable; /* it works, or is assumed to */
} ru_check_results;

/* For the paths of these RUNUP_OPS_* bits: broken if any is, else works if any does. */
runup_verdict ru_results_verdict(const ru_check_results *results, runup_memory memory,
                                 unsigned ops);

/* Whether the public list of results has this entry. */
bool ru_result_is_listed(const ru_check_results *results, runup_memory memory, int path);
/* The public struct. It fills *cause, and points into it. */
runup_result ru_result_view(const ru_check_results *results, runup_memory memory, int path,
                            ru_text *cause);

/* "a message of 2 MiB from rank 0 to rank 1 within a node", "MPI_Bcast of 64 B" */
ru_text ru_describe_transfer(int path, size_t bytes, int from, int to);
ru_text ru_describe_cause(const ru_outcome *outcome);
extern const char *const ru_memory_names[];
extern const char *const ru_verdict_names[];
extern const char *const ru_claim_names[];

/* The bits of runup_capability that go with these RUNUP_OPS_* bits. */
unsigned ru_capabilities_of_ops(unsigned ops);
