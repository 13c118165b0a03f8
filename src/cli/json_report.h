/* The report as JSON. docs/command-line.md describes the schema. */
#pragma once

#include <jansson.h>
#include <runup/runup.h>
#include <stdbool.h>

/* Writes the report on stdout, and frees it. */
bool json_print(json_t *report);

json_t *json_of_plan(const runup_rank *const *ranks);
json_t *json_of_job(const runup_info *info, const runup_network *network,
                    const runup_rank *const *ranks);
json_t *json_of_speed(const char *route, const runup_speed *speed, const char *advice);
