/* What doctor's report says if the job ends early. unfinished_report.h sees to its printing. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* The first lines, which name the step that is about to begin. */
void keep_last_step(const char *step, bool as_json);

/* The rest, as JSON for a job of which only the environment is known. */
void keep_empty_report(json_t *environment);

/* Collective. The rest, from the report so far, which is NULL on all ranks but the first. False if
 * it could not be made. */
bool keep_report(const json_t *report, bool as_json, bool verbose);
