/* Reads a JSON report back, as users and launchers leave it. */
#pragma once

#include "base/text.h"

#include <jansson.h>
#include <stdio.h>

/* All of a stream, to be freed; NUL bytes are left out. NULL, with the cause in `why`, on failure.
 */
char *read_whole(FILE *stream, ru_text *why);

/* The first report of `runup doctor --json` in this text. Other lines may surround it, and each of
 * its own may start with a launcher's label. NULL, with the cause in `why`, if there is none. */
json_t *find_report(const char *text, ru_text *why);

json_t *read_report_file(const char *path, ru_text *why);

/* "" unless the object has this key, with a string. */
const char *text_at(const json_t *object, const char *key);
