/* The speeds in doctor's JSON report. Each array has one for each point-to-point route. */
#pragma once

#include <jansson.h>
#include <runup/runup.h>

json_t *json_of_speeds(const runup_speed *speeds);

/* From an earlier report, which may be NULL. It leaves alone those that the report lacks, and all
 * if this job has another number of ranks on a node to share its links. */
void read_speeds(const json_t *report, runup_speed *speeds);
