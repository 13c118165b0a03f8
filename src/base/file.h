/* Reads a whole file. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Its bytes and a NUL, to be freed. With `unpacks` it undoes gzip, if the system has zlib. NULL
 * with errno set on failure, which is EFBIG beyond `limit` bytes. */
char *ru_read_file(const char *path, bool unpacks, size_t limit, size_t *size);
