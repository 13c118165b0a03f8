/* For programs that ctest judges by their exit status. A rank that finds a fault goes on, so that
 * the others are not left waiting, and returns test_status() from main. */
#pragma once

#include <runup/runup.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int expect_failures;

static inline bool expect_that(bool holds, const char *what, const char *file, int line) {
  if (!holds) {
    (void)fprintf(stderr, "%s:%d: rank %d: expected %s (last error: %s)\n", file, line,
                  runup_query()->self->rank, what, runup_last_error());
    expect_failures++;
  }
  return holds;
}

#define EXPECT(condition) expect_that(condition, #condition, __FILE__, __LINE__)

static inline int test_status(void) {
  return expect_failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

static inline bool same(const char *text, const char *other) {
  return strcmp(text, other) == 0;
}

static inline bool contains(const char *text, const char *part) {
  return strstr(text, part) != NULL;
}

/* NULL if the job has no such finding. */
static inline const runup_finding *finding_named(const char *id) {
  const runup_finding *const *finding = runup_query()->findings;
  while (*finding && !same((*finding)->id, id))
    finding++;
  return *finding;
}

/* -1 without a device. */
static inline int own_device(void) {
  const runup_device *device = runup_query()->self->device;
  return device ? device->index : -1;
}

/* The name of a call of the program's GPU runtime, for dlsym. */
#if RUNUP_HAVE_LEVEL_ZERO
#define RUNTIME_CALL(name) "sim" name
#elif RUNUP_HAVE_HIP
#define RUNTIME_CALL(name) "hip" name
#else
#define RUNTIME_CALL(name) "cuda" name
#endif
