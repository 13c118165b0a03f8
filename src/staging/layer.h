/* The layer's state, and what it tells the user. */
#pragma once

#include "check/staging_plan.h"

#include <mpi.h>
#include <stdbool.h>

/* A small message passes through some thirty functions, and calling them would be much of its cost.
 * So all that an RU_INLINES_ITS_CALLS function calls is inlined, unless it is RU_NOT_INLINED. */
#define RU_INLINES_ITS_CALLS __attribute__((flatten, noinline))
#define RU_NOT_INLINED __attribute__((noinline))

/* False if the call is to pass through. That is so inside runup's check, and for a call by its
 * PMPI_ name while the thread is inside the layer already, since that comes from MPI or a profiler.
 * A call by its MPI_ name is the program's even then: from a callback, or after an error handler
 * threw. */
bool ru_layer_enter(bool by_profiling_name);
void ru_layer_leave(void);

/* Until a check has ended, it stages everything. */
ru_staging_plan ru_layer_plan(void);

/* Why a call could not be staged. It is empty while the code is MPI_SUCCESS. */
typedef struct ru_staging_error {
  int code;
  const char *cause;
  char detail[160];
} ru_staging_error;

/* These keep the first error, and return false. */
bool ru_staging_fail(ru_staging_error *error, int code, const char *cause, const char *detail);
bool ru_staging_lacks_memory(ru_staging_error *error);

/* Each prints its finding at most once in a process. */
void ru_print_staging_error(const char *call, const ru_staging_error *error);
void ru_print_unstaged_call(const char *call, bool is_refused);
void ru_print_staged_pool(const char *call);
void ru_print_abandoned_receive(double seconds);
