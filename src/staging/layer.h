/* The layer's state, and its errors. */
#pragma once

#include "check/staging_plan.h"
#include "staging/types.h"

/* Whether the thread's calls pass through, as runup's own do. So do all calls until MPI or a
 * session has started, since they may be for a serial program's stub of MPI. */
bool ru_layer_is_paused(void);
void ru_layer_pause(bool paused);
bool ru_layer_is_in_runup(void);
void ru_layer_note_session(void);

typedef struct ru_layer_plan {
  ru_staging_plan check;
  uint64_t context;                    /* the id of the one in which the check has run, or 0 */
  const struct ru_layer_plan *earlier; /* so that leak checkers find it */
} ru_layer_plan;

/* Until a check has ended, it stages everything. It stays valid for good. */
const ru_layer_plan *ru_current_plan(void);
void ru_layer_set_plan(const ru_staging_plan *plan);

/* From now on the program may talk to ranks that are not of its job. */
void ru_layer_expect_other_job(void);

/* False before MPI_Init and after MPI_Finalize. A program may use sessions alone. */
bool ru_has_world(void);

/* These keep the first error, and return false. */
bool ru_staging_fail(ru_staging_error *error, int code, const char *cause, const char *detail);
bool ru_staging_lacks_memory(ru_staging_error *error);

/* What a wrapper returns: the layer's own error, once the program's handler has had it, or else
 * MPI's code. Without a target, the error goes to the world. */
int ru_layer_result(int code, int own_error, ru_error_target target);
