/* Doctor's report for a reader. The collective functions print on rank 0 only. */
#pragma once

#include <jansson.h>
#include <runup/runup.h>
#include <stdbool.h>
#include <stdio.h>

/* Whether the findings so far allow the job to run. */
bool job_is_fit(bool strict);

/* The first line. `has_failed` is for a failure that is no finding. */
void print_verdict(FILE *out, bool strict, bool has_failed);

/* Collective: the findings, and then the summary. */
runup_status print_findings_and_summary(FILE *out, bool verbose);

/* From the parts of the JSON report that have these names. */
void print_environment(FILE *out, const json_t *environment, bool verbose);
void print_speeds(FILE *out, const json_t *speeds);
void print_changes(FILE *out, const json_t *changes, bool verbose);
