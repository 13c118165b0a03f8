/* Reads the option --cpu-bind, as Slurm's srun and the mpiexec of HPE's PALS take it. */
#pragma once

#include "base/cpus.h"

enum { BIND_MAX_ENTRIES = 4096 };

typedef enum bind_form {
  BIND_NONE,
  BIND_PLAIN_LISTS, /* in `lists` */
  BIND_CPU_ENTRIES,
  /* The others give CPUs only on a known node: see cpu_layout.h. */
  BIND_DOMAIN_ENTRIES,
  BIND_DOMAIN_BY_RANK,
  BIND_THREADS,
  BIND_CORES,
  BIND_DOMAINS,
  BIND_SOCKETS,
  BIND_PALS_DEPTH,
  BIND_PALS_CORE
} bind_form;

typedef struct cpu_bind {
  bind_form form;
  char *lists; /* "0-7:8-15", within the text that was read */
  int count;
  ru_cpus at[BIND_MAX_ENTRIES]; /* numbers of CPUs or NUMA domains, with repeats written out */
  char problem[320];
} cpu_bind;

/* Reads the option's value, the whole option, or plain lists, and cuts the text up in doing so.
 * Both launchers have the word "core", so `is_for_pals` decides. On failure, `problem` says why. */
bool cpu_bind_read(char *text, bool is_for_pals, cpu_bind *bind);
