/* For the benchmarks. */
#pragma once

#include <stdlib.h>

static inline int ascending(const void *first, const void *second) {
  return (*(const double *)first > *(const double *)second) -
         (*(const double *)first < *(const double *)second);
}

/* It sorts the values. */
static inline double median(double *values, int count) {
  qsort(values, (size_t)count, sizeof *values, ascending);
  return (values[(count - 1) / 2] + values[count / 2]) / 2;
}
