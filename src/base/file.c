#include "base/file.h"

#include "base/symbol.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

/* zlib passes other bytes through. It is not linked, since little else would need it. */
static long read_bytes(FILE *file, bool unpacks, char *bytes, size_t capacity) {
  void *zlib = unpacks ? dlopen("libz.so.1", RTLD_LAZY) : NULL;
  void *(*open_stream)(int, const char *);
  int (*read_stream)(void *, void *, unsigned);
  int (*close_stream)(void *);
  if (!zlib || !RU_FIND_FUNCTION(open_stream, zlib, "gzdopen") ||
      !RU_FIND_FUNCTION(read_stream, zlib, "gzread") ||
      !RU_FIND_FUNCTION(close_stream, zlib, "gzclose")) {
    size_t size = fread(bytes, 1, capacity, file);
    return ferror(file) ? -1 : (long)size;
  }
  void *stream = open_stream(fcntl(fileno(file), F_DUPFD_CLOEXEC, 0), "r");
  errno = EILSEQ; /* damaged data sets none */
  long size = read_stream(stream, bytes, (unsigned)capacity);
  int error = errno;
  close_stream(stream);
  errno = error;
  return size;
}

char *ru_read_file(const char *path, bool unpacks, size_t limit, size_t *size) {
  FILE *file = fopen(path, "re");
  if (!file)
    return NULL;
  char *bytes = calloc(limit + 2, 1); /* only the pages that are written take up memory */
  long count = bytes ? read_bytes(file, unpacks, bytes, limit + 1) : -1;
  int error = count < 0 ? errno : EFBIG;
  (void)fclose(file);
  if (count >= 0 && (size_t)count <= limit) {
    *size = (size_t)count;
    return bytes;
  }
  free(bytes);
  errno = error;
  return NULL;
}
