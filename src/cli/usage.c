#include "cli/commands.h"

#include <stdio.h>

int usage_error(const char *problem, const char *word) {
  char printable[80];
  RU_FORMAT_PRINTABLE(printable, "%s", word);
  (void)fprintf(stderr, "runup: %s '%s'. See runup --help.\n", problem, printable);
  return EXIT_USAGE;
}
