/* The report that people read. */
#pragma once

#include <runup/runup.h>

typedef struct ru_line_sink {
  void (*take)(const char *line, void *context);
  void *context;
} ru_line_sink;

/* The parts that a summary may leave out. */
enum {
  RU_SHOW_DEVICE_BUFFERS = 1,
  RU_SHOW_DETAILS = 2 /* times, MPI's claim, how the ranks agreed, and what is unknown */
};

/* The summary, then a line for each of ranks, which may be empty. */
void ru_write_report(const runup_info *info, const runup_network *network,
                     const runup_rank *const *ranks, unsigned parts, ru_line_sink sink);

/* That line of one rank, for a job in which each prints its own. */
void ru_write_rank(const runup_rank *rank, ru_line_sink sink);
