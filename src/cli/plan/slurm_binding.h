/* Slurm's way to write which CPUs and GPUs the ranks of a node get. */
#pragma once

#include "base/cpus.h"

#include <runup/runup.h>
#include <stdio.h>

enum { SLURM_MAX_ENTRIES = 4096 };

/* The entries of a mask_cpu or map_cpu list, with the repeated ones written out. */
typedef struct slurm_cpu_list {
  int count;
  ru_cpus at[SLURM_MAX_ENTRIES];
  char problem[160];
} slurm_cpu_list;

/* Whether the text starts like a value of --cpu-bind, like that whole option, or like a mask. A
 * plain CPU list does not. */
bool slurm_is_cpu_bind(const char *text);

/* Reads such a text, and cuts it up in doing so. If that fails, list->problem says why. */
bool slurm_read_cpu_bind(char *text, slurm_cpu_list *list);

/* Prints one line of options with which srun places ranks like these, which are those of a plan.
 * `were_pinned` says that the plan was given CPU lists. On failure it says why on stderr. */
bool slurm_print_options(const runup_rank *const *ranks, bool were_pinned, FILE *out);
