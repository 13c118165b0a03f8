/* The state of one check. run.c runs it, and conclusions.c explains it. */
#pragma once

#include "check/config.h"
#include "check/sick_nodes.h"

typedef struct ru_run {
  ru_session session;
  ru_check_config config;
  ru_check_results results;
  ru_allocator allocator;
  bool allocator_is_kokkos;
  ru_outcome for_staging[RU_ALL_PATH_COUNT];                /* the extra trials, on plain memory */
  ru_memory_kind kinds[RU_MEMORY_KINDS];                    /* as staging would see each */
  ru_suspicion suspicions[RU_MEMORY_KINDS], host_suspicion; /* of point-to-point failures */
  bool failed_here;                                         /* this rank has seen a transfer fail */
  bool has_found_slow_node;
  bool plain_is_closed;       /* the CPU faults on it */
  ru_block control;           /* host memory, as large as each block under test */
  bool burst_skipped;         /* for want of memory */
  char allocation_error[160]; /* this rank's, if it had one */
} ru_run;

static inline ru_source ru_run_source(const ru_run *run, runup_memory memory) {
  return (ru_source){
      .memory = memory, .allocator = &run->allocator, .keep = run->session.keeps_memory};
}
