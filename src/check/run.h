/* The state of one check, shared by check.c, which runs it, and conclusions.c, which explains it.
 */
#pragma once

#include "check/config.h"
#include "check/session.h"

typedef struct ru_run {
  ru_session session;
  ru_check_config config;
  ru_check_results results;
  ru_allocator allocator;
  ru_block control;           /* host memory */
  bool burst_skipped;         /* for want of memory */
  char allocation_error[160]; /* this rank's, if it had one */
} ru_run;

static inline ru_source ru_run_source(const ru_run *run, runup_memory memory) {
  return (ru_source){
      .memory = memory, .allocator = &run->allocator, .keep = run->session.keeps_memory};
}

/* Fills the verdict, reason and capabilities from the outcomes, and raises the findings. */
void ru_conclude_check(ru_run *run);
