/* Reads a JSON report back, as users and launchers leave it. */
#pragma once

#include "base/text.h"

#include <jansson.h>

/* The file is the report, or a job's output that has it. NULL, with the cause in `why`, if not. */
json_t *read_report_file(const char *path, ru_text *why);
