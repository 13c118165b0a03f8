/* Makes one of the library's calls fail, stall or kill its process. The linker routes the calls
 * here, so those that MPI and the runtime make themselves are left alone. */
#pragma once

#include <stdbool.h>

typedef enum fault_action { FAULT_FAIL, FAULT_DELAY, FAULT_KILL } fault_action;

typedef struct fault_injection {
  fault_action action;
  int at; /* counts the calls from 1, and those with one call stack once; 0 for no fault */
  const char *name; /* in place of `at`: the first call of this function */
  int delay_ms;
  bool skips_mpi; /* MPI's calls are not counted */
} fault_injection;

/* Starts the count again. */
void fault_injection_plan(fault_injection plan);
int fault_injection_calls_counted(void);

/* The call that got the fault, or NULL. */
const char *fault_injection_target(void);

/* Names a kind of thing that the library has taken and not given back, or NULL. */
const char *fault_injection_leftover(void);
