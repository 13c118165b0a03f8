#include "api/lifecycle.h"

#include "api/hook.h"
#include "api/preload.h"
#include "api/queries.h"
#include "api/report.h"
#include "base/sized.h"
#include "base/symbol.h"

#include <runup/runup_kokkos_bridge.h>

/* Each init holds the job, and the last finalize ends it. */
static runup_status init_status;
static char init_error[RU_MESSAGE_SIZE];

/* One thread at a time works on the job. It does not hold the lock meanwhile, since MPI or a
 * callback may call exit, and the program's exit handler may call runup_finalize. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t became_idle = PTHREAD_COND_INITIALIZER;
static int init_count;
static bool busy;
static _Thread_local bool this_thread_is_busy;

/* Waits for any other thread's work, and adds `inits` to the count. Returns the count before that,
 * or -1 if this thread is inside runup already. */
static int begin_work(int inits) {
  pthread_mutex_lock(&lock);
  while (busy && !this_thread_is_busy)
    pthread_cond_wait(&became_idle, &lock);
  int count = this_thread_is_busy ? -1 : init_count;
  init_count += inits;
  busy = this_thread_is_busy = true;
  pthread_mutex_unlock(&lock);
  return count;
}

static runup_status end_work(runup_status status) {
  pthread_mutex_lock(&lock);
  busy = this_thread_is_busy = false;
  pthread_cond_broadcast(&became_idle);
  pthread_mutex_unlock(&lock);
  return status;
}

static runup_status refuse_from_inside(const char *caller) {
  return ru_fail(RUNUP_ERR_STATE, "%s: another call of runup has not returned yet.", caller);
}

const char *runup_last_error(void) {
  return ru_last_error();
}

static ru_preload_table preloaded;

/* The check runs beneath the staging library, if the process has that. */
static void pause_staging(bool is_paused) {
  if (preloaded.staging)
    preloaded.staging->pause(is_paused);
}

ru_job *ru_begin_transfers(const char *caller) {
  if (begin_work(0) < 0) {
    refuse_from_inside(caller);
    return NULL;
  }
  ru_job *job = ru_job_for_collective(caller, false);
  if (!job) {
    end_work(RUNUP_ERR_STATE);
    return NULL;
  }
  job->findings.step = ru_step_names[RU_STEP_CHECK];
  ru_watch_begin(job);
  pause_staging(true);
  return job;
}

runup_status ru_end_transfers(runup_status status) {
  pause_staging(false);
  ru_watch_end();
  return end_work(status);
}

runup_status ru_conclude(ru_job *job) {
  if (preloaded.staging)
    preloaded.staging->set_plan(&job->results.staging);
  ru_snapshot_publish(job, ru_started_job() != NULL);
  ru_finding_id error = ru_first_error(&job->findings);
  if (error < RU_FINDING_COUNT)
    return ru_fail(ru_finding_kinds[error].status, "%s",
                   ru_agreed_message(error, &job->findings.agreed[error]).text);
  return RUNUP_OK;
}

/* If the hook is loaded, this tells it that the program calls runup itself. What the hook has
 * printed is not printed again, except that the check runs anew, with the program's options. Of
 * that check's findings, the note on staging is printed only if it has changed. */
static void take_over_from_hook(ru_job *job) {
  ru_hand_over *hand_over;
  preloaded = (ru_preload_table){0};
  if (RU_FIND_FUNCTION(hand_over, RTLD_DEFAULT, "runup_hook_hand_over"))
    hand_over(RUNUP_VERSION_STRING, &preloaded);
  for (ru_finding_id id = 0; id < RU_FINDING_COUNT; id++)
    job->findings.printed_by_hook[id] =
        preloaded.printed[id] && ru_finding_kinds[id].phase < RU_PHASE_CHECK;
  job->findings.printed[RU_DEVICE_MPI_STAGED] = preloaded.printed[RU_DEVICE_MPI_STAGED];
  job->stages = preloaded.staging && !preloaded.staging->only_watches;
}

static runup_status start(const ru_init_call *call) {
  ru_job_reset(&ru_the_job);
  take_over_from_hook(&ru_the_job);
  ru_watch_begin(&ru_the_job);
  pause_staging(true);
  ru_sequence_start(&ru_the_job, call);
  pause_staging(false);
  ru_the_job_state = ru_first_error(&ru_the_job.findings) == RU_FINDING_COUNT ? RU_JOB_STARTED
                                                                              : RU_JOB_NOT_STARTED;
  runup_status status = ru_conclude(&ru_the_job);
  RU_FORMAT(init_error, "%s", ru_last_error());
  const runup_options *options = &ru_the_job.settings.options;
  ru_report_job(&ru_the_job, options->report, options->log, options->log_context);
  ru_watch_end();
  return status;
}

/* A second caller, such as a library, may require more than the first one did. */
static runup_status check_requirements(const runup_options *theirs) {
  runup_options options;
  ru_read_sized(&options, sizeof options, theirs);
  if (options.required_thread_level > ru_the_job.thread_level)
    return ru_fail(RUNUP_ERR_MPI, "runup_init: runup is started already, at thread level %s.",
                   ru_thread_level_name(ru_the_job.thread_level));
  if (options.own_kokkos && options.kokkos == RUNUP_KOKKOS_START && !options.own_kokkos->running())
    return ru_fail(RUNUP_ERR_KOKKOS,
                   "runup_init: runup is started already, without the program's Kokkos. Make the "
                   "KokkosGuard the first to start it.");
  if (options.device_mpi == RUNUP_DEVICE_MPI_REQUIRE && !runup_has(RUNUP_CAP_DEVICE_MPI) &&
      !runup_has(RUNUP_CAP_DEVICE_STAGING))
    return ru_fail(RUNUP_ERR_DEVICE_MPI,
                   "runup_init: runup is started already, without device buffers: %s.",
                   ru_the_job.results.reason);
  return RUNUP_OK;
}

runup_status ru_init(const ru_init_call *call) {
  int earlier_inits = begin_work(1);
  if (earlier_inits < 0)
    return refuse_from_inside("runup_init");
  if (earlier_inits == 0)
    init_status = start(call);
  if (init_status != RUNUP_OK)
    return end_work(ru_fail(init_status, "%s", init_error));
  return end_work(earlier_inits > 0 ? check_requirements(call->options) : RUNUP_OK);
}

runup_status ru_refuse_init(runup_status status, const char *message) {
  int earlier_inits = begin_work(1);
  if (earlier_inits == 0) {
    init_status = status;
    RU_FORMAT(init_error, "%s", message);
  }
  ru_fail(status, "%s", message);
  return earlier_inits < 0 ? status : end_work(status);
}

runup_status runup_init(int *argc, char ***argv, const runup_options *options) {
  return ru_init(&(ru_init_call){argc, argv, .options = options});
}

ru_hook_outcome ru_init_for_hook(int *argc, char ***argv, const runup_options *options,
                                 bool (*start_mpi)(void *context), void *context) {
  ru_hook_outcome outcome = {
      .status = ru_init(&(ru_init_call){argc, argv, options, NULL, start_mpi, context})};
  outcome.error_is_unprinted =
      ru_the_job.settings.options.report == RUNUP_REPORT_OFF && ru_the_job.comm.rank == 0;
  outcome.mpi_failed = ru_comm_failure(ru_the_job.comm) != NULL;
  for (ru_finding_id id = 0; id < RU_FINDING_COUNT; id++)
    outcome.printed[id] = ru_the_job.findings.printed[id];
  return outcome;
}

runup_status runup_choose(const runup_options *options) {
  int earlier_inits = begin_work(1);
  if (earlier_inits < 0)
    return refuse_from_inside(__func__);
  if (earlier_inits > 0)
    return end_work(
        ru_fail(RUNUP_ERR_STATE, "runup_choose: runup is in use; call runup_finalize first."));
  ru_job_reset(&ru_the_job);
  preloaded = (ru_preload_table){0};
  ru_watch_begin(&ru_the_job);
  ru_sequence_choose(&ru_the_job, &(ru_init_call){.options = options});
  ru_watch_end();
  ru_the_job_state = RU_JOB_NOT_STARTED;
  init_status = RUNUP_ERR_STATE;
  RU_FORMAT(init_error, "runup_init: call runup_finalize after runup_choose first.");
  runup_status status = ru_conclude(&ru_the_job);
  if (status == RUNUP_OK)
    ru_report_choice(&ru_the_job);
  return end_work(status);
}

/* This never waits for another thread's work, which may be stuck while the process exits. */
runup_status runup_finalize(void) {
  pthread_mutex_lock(&lock);
  int count = init_count;
  bool is_last = count == 1 && !busy;
  if (count > 1 || is_last)
    init_count--;
  if (is_last)
    busy = this_thread_is_busy = true;
  pthread_mutex_unlock(&lock);
  if (count == 0)
    return ru_fail(RUNUP_ERR_STATE, "runup_finalize: there is no runup_init to match.");
  if (!is_last)
    return count > 1 ? RUNUP_OK : refuse_from_inside(__func__);
  if (ru_the_job_state != RU_NO_JOB) {
    ru_sequence_end(&ru_the_job); /* first, since Kokkos's finalize hooks may still ask runup */
    ru_the_job_state = RU_NO_JOB;
    ru_snapshots_free();
  }
  return end_work(RUNUP_OK);
}

runup_status runup_bind_thread(void) {
  const runup_info *info = runup_query();
  if (!info->started)
    return ru_fail(RUNUP_ERR_STATE, "runup_bind_thread: runup is not started.");
  ru_device_error error = {0};
  if (info->self->device && !ru_device_bind(info->self->device->index, &error))
    return ru_fail(RUNUP_ERR_DEVICE, "runup_bind_thread: %s.", error.text);
  if (info->self->device)
    ru_bind_offloads_in_thread(&ru_the_job, info->self->device->index);
  return RUNUP_OK;
}
