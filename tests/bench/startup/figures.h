/* Rank 0 of each job prints its figures as "name<TAB>value", for startup_bench to collect. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static inline double now_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

static inline void print_time(const char *step, double ms) {
  printf("%s, ms\t%f\n", step, ms);
}

/* Not getrusage, whose peak includes that of the process from before exec. */
static inline void print_peak_memory(void) {
  FILE *status = fopen("/proc/self/status", "re");
  char line[256];
  while (status && fgets(line, sizeof line, status))
    if (strncmp(line, "VmHWM:", strlen("VmHWM:")) == 0)
      printf("peak host memory, MiB\t%f\n", strtod(line + strlen("VmHWM:"), NULL) / 1024);
  if (status)
    (void)fclose(status);
}
