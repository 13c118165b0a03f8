/* The state of one check, shared by the part that runs it and the part that words its result. */
#pragma once

#include "check/session.h"
#include "check/terms.h"

typedef struct ru_run {
  ru_session session;
  ru_terms terms;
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
void ru_draw_conclusions(ru_run *run);
