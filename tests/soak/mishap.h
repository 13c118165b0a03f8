/* Makes one of the library's calls fail, stall or kill its process. The linker routes the calls
 * here, so those that MPI and the runtime make themselves are left alone. */
#pragma once

#include <stdbool.h>

typedef enum mishap_act { MISHAP_FAIL, MISHAP_DELAY, MISHAP_KILL } mishap_act;

typedef struct mishap {
  mishap_act act;
  int at; /* counts the calls from 1, and those with one call stack once; 0 for no mishap */
  const char *name; /* in place of `at`: the first call of this function */
  int delay_ms;
  bool spares_mpi; /* MPI's calls are not counted */
} mishap;

/* Starts the count again. */
void mishap_plan(mishap plan);
int mishap_calls_counted(void);

/* The call that was hit, or NULL. */
const char *mishap_victim(void);

/* Names a kind of thing that the library has taken and not given back, or NULL. */
const char *mishap_leftover(void);
