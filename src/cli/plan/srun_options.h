/* Writes a plan as srun's options. */
#pragma once

#include <runup/runup.h>
#include <stdbool.h>
#include <stdio.h>

/* Prints one line of options with which srun places ranks like these, which are those of a plan.
 * `were_pinned` says that the plan was given CPU lists. On failure it says why on stderr. */
bool srun_print_options(const runup_rank *const *ranks, bool were_pinned, FILE *out);
