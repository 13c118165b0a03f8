/* Reads a whole file. */
#pragma once

#include <stddef.h>

/* Its bytes and a NUL, to be freed. A file that gzip has packed is unpacked, if the system has
 * zlib. NULL with errno set on failure, which is EFBIG beyond `limit` bytes. */
char *ru_read_file(const char *path, size_t limit, size_t *size);
