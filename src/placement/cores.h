/* RUNUP_CPU_BIND=near-device: moving a rank to the cores that the plan gives it. */
#pragma once

#include "placement/affinity.h"
#include "placement/input.h"
#include "planner/request.h"

typedef struct ru_cpu_binding {
  ru_affinity affinity;
  ru_cpus before_plan; /* the rank's CPUs when a plan first gave it cores; empty until then */
} ru_cpu_binding;

static inline bool ru_has_planned_cores(const ru_cpu_binding *cpus) {
  return ru_cpus_count(&cpus->before_plan) > 0;
}

static inline bool ru_wants_cores(const ru_placement_input *in) {
  return in->settings->options.cpu_bind == RUNUP_CPU_BIND_NEAR_DEVICE && in->devices->count > 0;
}

static inline bool ru_awaits_cores(const ru_cpu_binding *cpus, const ru_placement_input *in) {
  return ru_wants_cores(in) && !ru_has_planned_cores(cpus);
}

/* Moves the rank to the cores that a plan gave it, or warns that it cannot. */
void ru_take_cores(ru_cpu_binding *cpus, const ru_assignment *assignment,
                   const ru_placement_input *in);
void ru_warn_of_kept_cpus(ru_findings *findings, const char *cause, const char *remedy);
