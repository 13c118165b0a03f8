#include "api/own_tools.h"

#include "api/current_job.h"
#include "base/system.h"
#include "findings/log.h"
#include "guard/watchdog.h"

#include <unistd.h>

void runup_tool_listen(ru_listener listener) {
  ru_set_listener(listener);
}

void runup_tool_path_for_mask(int index, char *path, size_t capacity) {
  const ru_devices *devices = &ru_job_for_collective(__func__, true)->devices;
  ru_format(
      path, capacity, "%s",
      ru_backend->tiles->path_for_mask(devices->at, devices->count, index, ru_environ()).text);
}

void runup_tool_abort(int status) {
  ru_comm_abort(status);
}

void runup_tool_end_together(void) {
  ru_wants_final_barrier = true;
}

static int exit_status;
static ru_text slurm_step;

static void end_job(const ru_watch *watch, ru_call call) {
  (void)call;
  ru_long_text message;
  RU_FORMAT(message.text,
            "runup: rank %d has exited with status %d, but the job has not ended %g s later. It is "
            "being ended.\n"
            "  Try: If the other ranks only need longer, raise RUNUP_TIMEOUT.\n",
            watch->rank, exit_status, watch->seconds);
  ru_write_fatal_message(message.text);
  /* MPI_Abort can crash while the main thread is in MPI_Finalize. Launchers end a job whose rank
   * exits there, but srun has to be told. */
  if (slurm_step.text[0])
    execlp("scancel", "scancel", slurm_step.text, (char *)NULL);
  _exit(exit_status);
}

void runup_tool_limit_exit(int status, void *unused) {
  (void)unused;
  const ru_job *job = ru_started_job();
  if (!job || status == 0)
    return;
  exit_status = status;
  const char *id = ru_env_value(ru_environ(), "SLURM_JOB_ID");
  const char *step = ru_env_value(ru_environ(), "SLURM_STEP_ID");
  if (job->launch.is_srun && id && step)
    RU_FORMAT(slurm_step.text, "%s.%s", id, step);
  ru_note_call(RU_CALLEE_PROGRAM, "exit");
  ru_watchdog_start();
  ru_watchdog_watch((ru_watch){job->settings.options.timeout, end_job, .rank = job->comm.rank});
}
