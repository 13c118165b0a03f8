#include "staging/layer.h"

#include "base/text.h"
#include "device/device.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local int pauses;
static const ru_layer_plan stages_everything;
static const ru_layer_plan *_Atomic current = &stages_everything;
static atomic_bool expects_other_job, mpi_has_started;

void ru_layer_pause(bool paused) {
  pauses += paused ? 1 : -1;
}

bool ru_layer_is_in_runup(void) {
  return pauses > 0;
}

void ru_layer_note_session(void) {
  mpi_has_started = true;
}

static bool notice_world(void) {
  int has_world = 0;
  if (PMPI_Initialized(&has_world) == MPI_SUCCESS && has_world)
    mpi_has_started = true;
  return mpi_has_started;
}

bool ru_layer_is_paused(void) {
  return pauses > 0 || !(mpi_has_started || notice_world());
}

bool ru_has_world(void) {
  int has_begun = 0;
  int has_ended = 0;
  PMPI_Initialized(&has_begun);
  PMPI_Finalized(&has_ended);
  return has_begun && !has_ended;
}

/* An earlier plan is never freed, since another thread's call may be reading it. */
static void publish(ru_layer_plan plan) {
  if (expects_other_job && plan.check.lacks_a_route)
    memset(plan.check.direct, 0, sizeof plan.check.direct);
  ru_layer_plan *kept = malloc(sizeof *kept);
  plan.earlier = current;
  if (kept)
    *kept = plan;
  current = kept ? kept : &stages_everything;
}

/* A rank without a GPU has the others' plan, and must make no context. */
void ru_layer_set_plan(const ru_staging_plan *plan) {
  bool has_proof = plan->device >= 0 && plan->direct[RU_PLAIN_MEMORY] != 0;
  ru_pointer_info checked = {RU_PLAIN_MEMORY, .device = plan->device};
  publish((ru_layer_plan){*plan, .context = has_proof ? ru_device_context_id(&checked) : 0});
}

const ru_layer_plan *ru_current_plan(void) {
  return current;
}

void ru_layer_expect_other_job(void) {
  if (!atomic_exchange(&expects_other_job, true))
    publish(*current);
}

bool ru_staging_fail(ru_staging_error *error, int code, const char *cause, const char *detail) {
  if (error->code == MPI_SUCCESS) {
    error->code = code;
    error->cause = cause;
    RU_FORMAT(error->detail, "%s", detail);
  }
  return false;
}

bool ru_staging_lacks_memory(ru_staging_error *error) {
  return ru_staging_fail(error, MPI_ERR_NO_MEM, "host memory has run out", "malloc");
}

int ru_layer_result(int code, int own_error, ru_error_target target) {
  if (own_error == MPI_SUCCESS)
    return code;
  if (target.file)
    PMPI_File_call_errhandler(*target.file, own_error);
  else if (target.window)
    PMPI_Win_call_errhandler(*target.window, own_error);
  else if (target.comm && *target.comm != MPI_COMM_NULL)
    PMPI_Comm_call_errhandler(*target.comm, own_error);
  else if (ru_has_world())
    PMPI_Comm_call_errhandler(MPI_COMM_WORLD, own_error);
  return own_error;
}
