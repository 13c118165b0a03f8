/* What has changed between two reports of doctor. */
#pragma once

#include <jansson.h>

/* A list of sentences, with the likeliest causes first. What one report could not know, such as the
 * environment in an older one, is left out. Times and the job's id never count here. */
json_t *list_changes(const json_t *before, const json_t *now);
