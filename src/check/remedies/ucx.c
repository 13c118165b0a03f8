/* Questions to the UCX that MPI has loaded. */
#include "check/remedies/ucx.h"

#include "base/symbol.h"
#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* UCX has no call that returns one setting, but it prints all of them, one to a line. */
static void print_settings(void *library, FILE *stream) {
  enum { PRINT_VALUES = 1 };
  int (*read_config)(const char *prefix, const char *file, void **config);
  void (*print)(const void *config, FILE *stream, const char *title, int flags);
  void (*release)(void *config);
  void *config = NULL;
  if (!RU_FIND_FUNCTION(read_config, library, "ucp_config_read") ||
      !RU_FIND_FUNCTION(print, library, "ucp_config_print") ||
      !RU_FIND_FUNCTION(release, library, "ucp_config_release") ||
      (signed char)read_config("MPI", NULL, &config) != 0) /* the status is one byte */
    return;
  print(config, stream, "", PRINT_VALUES);
  release(config);
}

void ru_ucx_read_transports(char *text, size_t capacity) {
  static const char key[] = "\nUCX_TLS=";
  void *library = dlopen("libucp.so.0", RTLD_LAZY | RTLD_NOLOAD);
  if (!library)
    return;
  char *settings = NULL;
  size_t length = 0;
  FILE *stream = open_memstream(&settings, &length);
  if (stream) {
    print_settings(library, stream);
    const char *line = fclose(stream) == 0 ? strstr(settings, key) : NULL;
    if (line)
      ru_format(text, capacity, "%.*s", (int)strcspn(line + strlen(key), "\n"), line + strlen(key));
  }
  free(settings);
  dlclose(library);
}
