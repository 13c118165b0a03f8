/* Doctor's report for a reader. The collective functions print on rank 0 only. */
#pragma once

#include <jansson.h>
#include <runup/runup.h>
#include <stdbool.h>
#include <stdio.h>

/* Whether the findings so far allow the job to run. */
bool job_is_fit(bool strict);

/* Otherwise the first rank prints the error of that call to the library. */
bool call_succeeds(runup_status status);

/* The first line. `has_failed` is for a failure that is no finding. */
void print_verdict(FILE *out, bool strict, bool has_failed);

/* Collective: all that follows the first line. The JSON report is NULL on all ranks but the first.
 * On failure it says why on stderr. */
bool print_report(FILE *out, const json_t *report, bool verbose);
