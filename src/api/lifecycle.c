#include "api/lifecycle.h"

#include "api/hook.h"
#include "base/sized.h"
#include "base/symbol.h"

#include <stdatomic.h>

/* A process has one job. Each init holds it, and the last finalize ends it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ru_job the_job;
static int init_count;
static runup_status init_status;
static char init_error[RU_MESSAGE_SIZE];
static atomic_bool job_exists, job_started;

const char *runup_last_error(void) {
  return ru_last_error();
}

ru_job *ru_started_job(void) {
  return job_started ? &the_job : NULL;
}

ru_job *ru_job_for_collective(const char *caller, bool even_if_failed) {
  if (!(even_if_failed ? job_exists : job_started))
    ru_fail(RUNUP_ERR_STATE, "%s: runup is not started; call runup_init first.", caller);
  else if (the_job.comm.size > 0 && ru_comm_state_now() == RU_COMM_ENDED)
    ru_fail(RUNUP_ERR_STATE, "%s: MPI has ended.", caller);
  else
    return &the_job;
  return NULL;
}

runup_status ru_conclude(ru_job *job) {
  ru_snapshot_publish(job, job_started);
  ru_finding_id error = ru_first_error(&job->findings);
  if (error < RU_FINDING_COUNT) {
    runup_finding finding = ru_finding_view(error, &job->findings.agreed[error]);
    return ru_fail(ru_finding_kinds[error].status, "%s", ru_finding_message(&finding).text);
  }
  return RUNUP_OK;
}

/* If the hook is loaded, this tells it that the program calls runup itself. What the hook has
 * printed is not printed again, except that the check runs anew, with the program's options. */
static void take_over_from_hook(ru_findings *findings) {
  __typeof__(&runup_hook_yield) yield;
  if (!RU_FIND_FUNCTION(yield, RTLD_DEFAULT, "runup_hook_yield"))
    return;
  for (ru_finding_id id = 0; id < RU_FINDING_COUNT; id++)
    if (ru_finding_kinds[id].phase < RU_PHASE_CHECK)
      findings->printed_by_hook[id] = yield(ru_finding_kinds[id].name);
}

static runup_status start(const ru_init_call *call) {
  ru_job_reset(&the_job);
  take_over_from_hook(&the_job.findings);
  ru_sequence_start(&the_job, call);
  job_exists = true;
  job_started = ru_first_error(&the_job.findings) == RU_FINDING_COUNT;
  runup_status status = ru_conclude(&the_job);
  RU_FORMAT(init_error, "%s", ru_last_error());
  const runup_options *options = &the_job.settings.options;
  if (options->report >= RUNUP_REPORT_SUMMARY)
    ru_report_job(&the_job, options->report, options->log, options->log_context);
  return status;
}

/* A second caller, such as a library, may require more than the first one did. */
static runup_status check_requirements(const runup_options *theirs) {
  runup_options options;
  ru_read_sized(&options, sizeof options, theirs);
  if (options.required_thread_level > the_job.thread_level)
    return ru_fail(RUNUP_ERR_MPI, "runup_init: runup is started already, at thread level %s.",
                   ru_thread_level_name(the_job.thread_level));
  if (options.device_mpi == RUNUP_DEVICE_MPI_REQUIRE && !runup_has(RUNUP_CAP_DEVICE_MPI))
    return ru_fail(RUNUP_ERR_DEVICE_MPI,
                   "runup_init: runup is started already, without device buffers: %s.",
                   the_job.results.reason);
  return RUNUP_OK;
}

runup_status ru_init(const ru_init_call *call) {
  pthread_mutex_lock(&lock);
  bool is_first = init_count++ == 0;
  if (is_first)
    init_status = start(call);
  runup_status status = init_status;
  if (status != RUNUP_OK)
    ru_fail(status, "%s", init_error);
  else if (!is_first)
    status = check_requirements(call->options);
  pthread_mutex_unlock(&lock);
  return status;
}

runup_status ru_refuse_init(runup_status status, const char *message) {
  pthread_mutex_lock(&lock);
  if (init_count++ == 0) {
    init_status = status;
    RU_FORMAT(init_error, "%s", message);
  }
  pthread_mutex_unlock(&lock);
  return ru_fail(status, "%s", message);
}

runup_status runup_init(int *argc, char ***argv, const runup_options *options) {
  return ru_init(&(ru_init_call){argc, argv, .options = options});
}

ru_hook_outcome ru_init_for_hook(int *argc, char ***argv, const runup_options *options,
                                 bool (*start_mpi)(void *context), void *context) {
  ru_hook_outcome outcome = {
      .status = ru_init(&(ru_init_call){argc, argv, options, NULL, start_mpi, context})};
  outcome.error_is_unprinted =
      the_job.settings.options.report == RUNUP_REPORT_OFF && the_job.comm.rank == 0;
  outcome.mpi_failed = ru_comm_failure(the_job.comm) != NULL;
  for (ru_finding_id id = 0; id < RU_FINDING_COUNT; id++)
    outcome.printed[id] = the_job.findings.printed[id] != 0;
  return outcome;
}

runup_status runup_choose(const runup_options *options) {
  pthread_mutex_lock(&lock);
  runup_status status = RUNUP_ERR_STATE;
  if (init_count++ == 0) {
    ru_job_reset(&the_job);
    ru_sequence_choose(&the_job, &(ru_init_call){.options = options});
    job_exists = true;
    status = ru_conclude(&the_job);
    init_status = RUNUP_ERR_STATE;
    RU_FORMAT(init_error, "runup_init: call runup_finalize after runup_choose first.");
  } else {
    ru_fail(status, "runup_choose: runup is in use; call runup_finalize first.");
  }
  pthread_mutex_unlock(&lock);
  return status;
}

runup_status runup_finalize(void) {
  runup_status status = RUNUP_OK;
  pthread_mutex_lock(&lock);
  if (init_count == 0) {
    status = ru_fail(RUNUP_ERR_STATE, "runup_finalize: there is no runup_init to match.");
  } else if (--init_count == 0 && job_exists) {
    ru_sequence_end(&the_job); /* first, since Kokkos's finalize hooks may still ask runup */
    job_exists = job_started = false;
    ru_snapshots_free();
  }
  pthread_mutex_unlock(&lock);
  return status;
}

runup_status runup_bind_thread(void) {
  const runup_info *info = runup_query();
  if (!info->started)
    return ru_fail(RUNUP_ERR_STATE, "runup_bind_thread: runup is not started.");
  ru_device_error error = {0};
  if (info->self->device && !ru_device_bind(info->self->device->index, &error))
    return ru_fail(RUNUP_ERR_DEVICE, "runup_bind_thread: %s.", error.text);
  if (info->self->device)
    ru_bind_offloads_in_thread(&the_job, info->self->device->index);
  return RUNUP_OK;
}
