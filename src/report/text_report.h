/* The report that people read. */
#pragma once

#include <runup/runup.h>

/* The summary, then a line for each of ranks, which may be empty. */
void ru_write_report(const runup_info *info, const runup_network *network,
                     const runup_rank *const *ranks, runup_log_fn log, void *context);

/* That line of one rank, for a job in which each prints its own. */
void ru_write_rank(const runup_rank *rank, runup_log_fn log, void *context);
