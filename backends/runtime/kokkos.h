/* The job's Kokkos: the program's own, or else the one that runup was built with. */
#pragma once

#include <runup/runup_kokkos_bridge.h>

/* All zero if the job has neither. */
extern runup_kokkos_bridge ru_kokkos;

/* Sets ru_kokkos for a new job. `programs` may be NULL. False if this version cannot read it. */
bool ru_kokkos_choose(const runup_kokkos_bridge *programs);

/* The bridge's functions, for callers that do not know whether there is a Kokkos, or whether it
 * runs. Without a running one, the answers are false and -1. */
bool ru_kokkos_running(void);
int ru_kokkos_device(void);
bool ru_kokkos_runs_on(const char *uuid);
void ru_kokkos_end(void);
