#pragma once

#include <stdio.h>

/* Call it after MPI_Init: MPICH turns buffering off, and a line would mix with what goes to stderr.
 */
static inline void print_whole_lines(void) {
  static char buffer[BUFSIZ];
  (void)setvbuf(stdout, buffer, _IOLBF, sizeof buffer);
}
