/* Reads and sets the CPUs of this process. */
#pragma once

#include "base/cpus.h"

typedef struct {
  ru_cpus running; /* the main thread's */
  ru_cpus given;   /* the same, unless OpenMP has narrowed the main thread to its first place */
  bool openmp_has_places; /* then its threads go to those places whatever the process's CPUs are */
} ru_affinity;

ru_affinity ru_affinity_read(void);

/* Moves every thread, those of the GPU runtime included, and fits OpenMP's default team to the new
 * CPUs. Returns 0 or an errno value. */
int ru_affinity_set(const ru_cpus *cpus);
