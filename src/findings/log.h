/* Where messages go, and which rank prints them. */
#pragma once

#include "findings/event.h"
#include "findings/findings.h"

/* To the callback, or to stderr if that is NULL. */
void ru_log(runup_log_fn log, void *context, runup_severity severity, const char *message);

/* While there is a listener, it gets the trace in place of the log. */
void ru_set_listener(ru_listener listener);
void ru_tell_listener(ru_event event);

/* Prints only on rank 0, and only under RUNUP_TRACE. The format gives the event's text. */
void ru_trace(const runup_options *options, int rank, ru_event event, const char *format, ...)
    RU_PRINTF(4, 5);

/* Prints the agreed findings that have not been printed yet, once for the job. `launcher_rank` is
 * the rank that the launcher gave this process, or -1. */
void ru_print_new_findings(ru_findings *findings, const runup_options *options, ru_comm job,
                           int launcher_rank);

/* ---- For ranks that cannot agree on who prints. ---- */

/* True for some 20 of 10,000 ranks, spread over the job. `size` may be -1. */
bool ru_is_sampled_rank(int rank, int size);

/* False if another rank with this key has taken up this subject. *notice is a descriptor or -1; it
 * is replaced by the one that keeps the others quiet for as long as it is open. */
bool ru_is_first_on_node(uint64_t node_key, const char *subject, int *notice);
