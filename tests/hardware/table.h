/* The rows of the table that run.sh prints. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

static int failed_rows;

static inline bool print_row(const char *check, bool as_expected, const char *seen) {
  printf("| %-44s | %-6s | %s |\n", check, as_expected ? "ok" : "FAILED", seen);
  (void)fflush(stdout); /* the next check may crash */
  failed_rows += !as_expected;
  return as_expected;
}
