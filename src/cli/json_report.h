/* The report as JSON. docs/command-line.md describes the schema. */
#pragma once

#include <jansson.h>
#include <runup/runup.h>
#include <stdbool.h>

bool json_print(FILE *out, const json_t *report);

/* "" unless the object has this key, with a string. */
const char *text_at(const json_t *object, const char *key);

json_t *json_of_plan(const runup_rank *const *ranks);
json_t *json_of_job(const runup_info *info, const runup_network *network,
                    const runup_rank *const *ranks);
