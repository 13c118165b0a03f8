/* Starting MPI, or adopting one that runs. */
#include "startup/steps.h"

#include "base/system.h"
#include "check/remedies/remedy.h"
#include "guard/crash_guard.h"

bool ru_mpi_is_callable(ru_job *job) {
  ru_mpi_clash clash = ru_comm_find_clash();
  if (!clash.other)
    return true;
  char remedy[RU_SENTENCES_SIZE];
  RU_FORMAT(remedy,
            "Build runup and the program with one MPI.%s `ldd` on the program shows what loads "
            "each, and `runup exec` needs no MPI.",
            ru_way_to_site_mpi(clash.other));
  ru_raise(
      &job->findings, RU_OTHER_MPI,
      clash.other_gets_calls ? RUNUP_SEVERITY_ERROR : RUNUP_SEVERITY_WARNING, remedy,
      "runup was built with %s, but the program %s %s. The handles of one MPI crash the other.",
      clash.own, clash.other_gets_calls ? "uses" : "also loads", clash.other);
  return !clash.other_gets_calls;
}

bool ru_identify_mpi(ru_job *job) {
  char text[1024];
  ru_comm_library_text(text, sizeof text);
  job->mpi = ru_mpi_identify(text);
  job->mpi_adopted = ru_comm_state_now() == RU_COMM_RUNNING;
  bool mpi_first = job->mpi_adopted || job->settings.options.order == RUNUP_ORDER_MPI_FIRST;
  job->order = mpi_first ? RUNUP_ORDER_MPI_FIRST : RUNUP_ORDER_GPU_FIRST;
  if (ru_comm_state_now() == RU_COMM_ENDED)
    ru_raise(&job->findings, RU_ALREADY_ENDED, RUNUP_SEVERITY_ERROR,
             "To use runup more than once, let the program start and end MPI itself.",
             "MPI has ended, and cannot start again in this process.");
  return ru_comm_state_now() != RU_COMM_ENDED;
}

void ru_complete_launch(ru_job *job) {
  if (!job->mpi_adopted && job->settings.options.meeting == RUNUP_MEETING_ON)
    ru_launch_ask_for_local_size(ru_environ(), &job->launch);
}

ru_event ru_mpi_step_event(const ru_job *job) {
  static char advice[RU_MESSAGE_SIZE / 2];
  static ru_text name;
  ru_evidence evidence = ru_gather_evidence(&job->mpi);
  advice[0] = '\0';
  bool gpu_is_first = job->order == RUNUP_ORDER_GPU_FIRST && job->devices.count > 0;
  ru_remedy_set remedies = ru_append_start_remedies(&evidence, gpu_is_first, advice, sizeof advice);
  advice[ru_trim(advice).length] = '\0';
  RU_FORMAT(name.text, "%s %s", job->mpi.name, job->mpi.version);
  return (ru_event){RU_EVENT_MPI_STEP, remedies, ru_mpi_is_open_mpi(&job->mpi), .advice = advice,
                    .mpi = name.text};
}

static bool gtl_is_missing(ru_job *job) {
  if (job->mpi.family != RU_MPI_CRAY || !ru_cray_gpu_support_is_on(ru_environ()) ||
      ru_library_is_loaded("libmpi_gtl_")) /* any vendor's will do for MPI_Init */
    return false;
  const char *advice = ru_backend->advice[RU_ADVICE_LINK_GTL];
  ru_raise(&job->findings, RU_GTL_MISSING, RUNUP_SEVERITY_ERROR,
           advice ? advice : "Unset MPICH_GPU_SUPPORT_ENABLED.",
           "MPICH_GPU_SUPPORT_ENABLED is 1, but Cray's GPU transport library (GTL) is not linked, "
           "so MPI_Init would abort.");
  return true;
}

static bool start_own_mpi(ru_job *job, const ru_init_call *call) {
  if (gtl_is_missing(job))
    return false;
  bool has_arguments = call->argc && call->argv && *call->argv;
  char error[RU_COMM_ERROR_SIZE] = "the program's MPI_Init failed";
  ru_note_call(RU_CALLEE_RANKS, "MPI_Init");
  job->mpi_started = call->start_mpi ? call->start_mpi(call->context)
                                     : ru_comm_start(has_arguments ? call->argc : NULL,
                                                     has_arguments ? call->argv : NULL,
                                                     job->settings.options.thread_level, error);
  if (!job->mpi_started)
    ru_raise(&job->findings, RU_MPI_FAILED, RUNUP_SEVERITY_ERROR, RU_MPI_FAILED_REMEDY,
             "MPI did not start (%s).", error);
  return job->mpi_started;
}

static void print_partial_failure(const void *context, const char *failure) {
  const ru_job *job = context;
  char seen[RU_SENTENCES_SIZE];
  RU_FORMAT(seen,
            "MPI failed on host memory (%s), but not on every rank. The job is being ended, since "
            "the others would wait for ever.",
            failure);
  ru_crash_guard_end(); /* the abort that follows is no crash */
  ru_write_fatal_message(
      ru_fatal_message(&job->findings, ru_job_rank(job), RU_MPI_FAILED, seen, RU_MPI_FAILED_REMEDY)
          .text);
}

typedef struct ranks_settings {
  runup_options options;
  int rank;
  bool abstains;
} ranks_settings;

static void keep_first_with_gpu(const void *lower, void *higher, size_t bytes) {
  (void)bytes;
  const ranks_settings *first = lower;
  ranks_settings *second = higher;
  if (!first->abstains || second->abstains)
    *second = *first;
}

/* An I/O server is often rank 0, and is not given the settings that are meant for the others. */
static void agree_on_settings(ru_job *job) {
  bool abstains = ru_abstains(job);
  ranks_settings first = {job->settings.options, job->comm.rank, abstains};
  ru_comm_merge(job->comm, &first, sizeof first, keep_first_with_gpu);
  ru_settings_follow(&job->settings, &first.options, first.rank,
                     abstains == first.abstains ? &job->findings : NULL);
}

bool ru_start_mpi(ru_job *job, const ru_init_call *call) {
  if (!job->mpi_adopted && !start_own_mpi(job, call))
    return false;
  ru_abort_policy policy = {job->settings.options.timeout / 10, print_partial_failure, job};
  job->comm = ru_comm_open(call->parent, policy, &job->comm_errors, &job->world_size);
  job->thread_level = ru_comm_thread_level();
  job->was_spawned = ru_comm_was_spawned();
  runup_thread_level required = job->settings.options.required_thread_level;
  if (job->thread_level < required)
    ru_raise(&job->findings, RU_THREAD_LEVEL, RUNUP_SEVERITY_ERROR,
             job->mpi_adopted ? "Ask for that level where the program calls MPI_Init_thread."
                              : "Use an MPI that was built with that thread level.",
             "The program requires thread level %s, but %s grants %s.",
             ru_thread_level_name(required), job->mpi.name,
             ru_thread_level_name(job->thread_level));
  agree_on_settings(job);
  return true;
}
