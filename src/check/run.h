/* The state of one check. run.c runs it, and conclusions.c explains it. */
#pragma once

#include "check/sick_nodes.h"

/* What a check is to try. The ranks merge theirs, so that all try the same things. */
typedef struct ru_check_config {
  unsigned ops;
  unsigned staging_ops; /* what may be tried for staging; 0 unless every rank stages */
  uint32_t first_salt;
  runup_claim claim;
  runup_claim likely; /* the claim, corrected by other evidence */
  runup_pool_check pool;
  bool deep, waive_self, has_allocator;
  bool peers_hidden; /* on any rank, since any may be the one whose message is printed */
  bool ready;        /* every rank has its memory */
} ru_check_config;

/* This rank's, before the merge. */
ru_check_config ru_check_config_of(const ru_check_input *in, const ru_check_request *request);

/* An ru_merge_fn. */
void ru_merge_configs(const void *lower, void *higher, size_t bytes);

typedef struct ru_run {
  ru_session session;
  ru_check_config config;
  ru_check_results results;
  ru_allocator allocator;
  bool allocator_is_kokkos;
  ru_outcome for_staging[RU_ALL_PATH_COUNT];                /* the extra trials, on plain memory */
  ru_memory_kind kinds[RU_MEMORY_KINDS];                    /* as staging would see each */
  ru_suspicion suspicions[RU_MEMORY_KINDS], host_suspicion; /* of point-to-point failures */
  bool has_found_slow_node;
  bool plain_is_closed;       /* the CPU faults on it */
  ru_block control;           /* host memory */
  bool burst_skipped;         /* for want of memory */
  char allocation_error[160]; /* this rank's, if it had one */
} ru_run;

static inline ru_source ru_run_source(const ru_run *run, runup_memory memory) {
  return (ru_source){
      .memory = memory, .allocator = &run->allocator, .keep = run->session.keeps_memory};
}

/* Collective over the ranks with a GPU. run->config must be this rank's. */
void ru_run_check(ru_run *run, const ru_check_input *in, const ru_check_request *request);

/* The plan that the outcomes allow. */
ru_staging_plan ru_plan_staging(const ru_run *run);

/* Whether staging makes good a failure of this memory on this path. */
static inline bool ru_is_stageable(const ru_run *run, runup_memory memory, int path) {
  return RUNUP_HAVE_STAGING && run->kinds[memory] != RU_HOST_MEMORY &&
         ru_paths[path].ops != RUNUP_OPS_ONE_SIDED;
}

#define RU_STAGED_IN "Device buffers are staged through pinned host memory in "

/* Appends the kinds of call that the plan stages, although the check has a trial for them. False
 * if there is none. */
bool ru_append_staged_calls(ru_staging_plan plan, char *text, size_t capacity);

/* Fills the verdict, reason and capabilities from the outcomes, and raises the findings. */
void ru_conclude_check(ru_run *run);
