#include "api/current_job.h"

ru_job ru_the_job;
_Atomic ru_job_state ru_the_job_state;

ru_job *ru_started_job(void) {
  return ru_the_job_state == RU_JOB_STARTED ? &ru_the_job : NULL;
}

ru_job *ru_job_for_collective(const char *caller, bool even_if_failed) {
  if (even_if_failed ? ru_the_job_state == RU_NO_JOB : ru_the_job_state != RU_JOB_STARTED)
    ru_fail(RUNUP_ERR_STATE, "%s: runup is not started; call runup_init first.", caller);
  else if (ru_the_job.comm.size > 0 && ru_comm_state_now() == RU_COMM_ENDED)
    ru_fail(RUNUP_ERR_STATE, "%s: MPI has ended.", caller);
  else
    return &ru_the_job;
  return NULL;
}
