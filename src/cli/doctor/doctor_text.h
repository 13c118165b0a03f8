/* Doctor's report for a reader. */
#pragma once

#include <jansson.h>
#include <runup/runup.h>
#include <stdbool.h>
#include <stdio.h>

/* What rank 0 has gathered. */
typedef struct doctor_report {
  json_t *json;
  const runup_network *network;
  const runup_rank *const *ranks;
  bool is_checked; /* false while the check of device buffers is still to come */
} doctor_report;

bool has_finding(const char *id);

/* Whether the findings so far allow the job to run. */
bool job_is_fit(bool strict);

/* The first line. `has_failed` is for a failure that is no finding. */
void print_verdict(FILE *out, bool strict, bool has_failed);

/* All that follows the first line. On failure it says why on stderr. */
bool print_report(FILE *out, const doctor_report *report, bool verbose);
