#include "startup/sequence.h"

#include "check/guard.h"
#include "placement/audit.h"
#include "placement/bind.h"
#include "report/log.h"
#include "runtime/kokkos.h"
#include "startup/gpu.h"
#include "startup/mpi_start.h"
#include "startup/runtime.h"
#include "util/agree.h"
#include "util/sized.h"

#include <string.h>

const char *ru_step_name(ru_step step) {
  static const char *const names[RU_STEP_COUNT] = {
      "read settings",   "start GPU",    "bind device",         "start MPI",
      "audit placement", "start Kokkos", "check device buffers"};
  return names[step];
}

/* The step that is running. A crash in it is named, unless `guarded` is false. */
static struct {
  ru_step step;
  double began;
} running;

static void begin_step(ru_job *job, ru_step step, bool guarded) {
  bool is_new = !job->step_seconds[step];
  running.step = step;
  running.began = ru_now();
  job->findings.step = ru_step_name(step);
  if (is_new)
    ru_trace(job, "step \"%s\"", ru_step_name(step));
  if (!guarded)
    return;
  char message[RU_MESSAGE_SIZE];
  ru_last_words(job, RU_START_CRASH, "The process crashed while it was starting.",
                "The fault is in what this step calls, or in how that was built. Run `runup "
                "doctor` under the same launcher line for the compiler and library versions, and "
                "try another compiler, or the other RUNUP_ORDER.",
                message);
  ru_crash_guard_begin();
  ru_crash_guard_say(message);
}

static void end_step(ru_job *job) {
  ru_crash_guard_end();
  job->step_seconds[running.step] += ru_now() - running.began;
}

static void read_settings(ru_job *job, const ru_init_call *call, int kokkos_version) {
  begin_step(job, RU_STEP_SETTINGS, false);
  ru_settings *settings = &job->settings;
  ru_settings_read(settings, call->options, ru_environ(), ru_backend.vendor != RU_VENDOR_NONE,
                   &job->findings);
  runup_options programs;
  ru_read_sized(&programs, sizeof programs, call->options);
  job->program_requires_device_mpi = programs.device_mpi == RUNUP_DEVICE_MPI_REQUIRE;
  job->launch =
      ru_launch_read(ru_environ(), settings->local_rank_var[0] ? settings->local_rank_var : NULL);
  if (job->launch.garbled[0])
    ru_raise(&job->findings, RU_LAUNCHER_GARBLED, RUNUP_SEVERITY_WARNING,
             "Look for a wrapper script that sets or drops it.", "%s. runup does without it.",
             job->launch.garbled);
  if (settings->options.gpu != RUNUP_GPU_OFF && ru_backend.vendor != RU_VENDOR_NONE)
    ru_request_read(&job->request, settings, ru_environ(), call->argc ? *call->argc : 0,
                    call->argv ? *call->argv : NULL, kokkos_version, &job->findings);
  ru_mpi_survey(job);
  end_step(job);
}

static bool start_gpu(ru_job *job) {
  begin_step(job, RU_STEP_GPU, true);
  bool mpi_would_survive = ru_gpu_start(job);
  end_step(job);
  return mpi_would_survive;
}

static void bind_device(ru_job *job, void (*bind)(ru_job *)) {
  begin_step(job, RU_STEP_BIND, true);
  bind(job);
  end_step(job);
}

static bool start_mpi(ru_job *job, const ru_init_call *call) {
  /* Open MPI installs its own crash report only where it finds no handler. */
  begin_step(job, RU_STEP_MPI, !ru_mpi_is_open_mpi(&job->mpi));
  bool up = ru_mpi_start(job, call);
  end_step(job);
  return up;
}

/* Collective. False on all ranks once any has met an error. */
static bool agree(ru_job *job) {
  ru_agree_on_findings(&job->findings, job->group);
  ru_print_new_findings(job);
  return ru_first_error(&job->findings) == RU_FINDING_COUNT;
}

/* Collective. Where the GPU is optional, one rank without it sends all to the host. */
static bool all_keep_their_gpus(ru_job *job) {
  enum { HAS_ONE = 1, HAS_NONE = 2 };
  if (job->settings.options.gpu != RUNUP_GPU_OPTIONAL ||
      ru_first_error(&job->findings) != RU_FINDING_COUNT)
    return true;
  unsigned common = ru_common_bits(job->group, job->binding.ordinal >= 0 ? HAS_ONE : HAS_NONE);
  if (common == 0 && ru_backend.vendor == RU_VENDOR_NONE)
    ru_gpu_raise(job, RU_NO_DEVICE, "No GPU can be used",
                 &(ru_device_error){RU_FAULT_NO_BACKEND, "RUNUP_BACKEND=host"}, NULL);
  return common == HAS_ONE;
}

static bool audit_placement(ru_job *job) {
  begin_step(job, RU_STEP_AUDIT, false);
  bool formed = ru_node_form(&job->node, job->group, &job->findings);
  end_step(job);
  if (formed)
    bind_device(job, ru_bind_after_mpi);
  begin_step(job, RU_STEP_AUDIT, false);
  if (formed) {
    ru_audit_launch(job, ru_comm_world_size());
    ru_audit_devices(job);
    ru_audit_other_devices(job);
    ru_audit_distance(job);
    ru_audit_cores(job);
  }
  bool sound = agree(job);
  if (!all_keep_their_gpus(job))
    job->binding = (ru_binding){.ordinal = -1, .by_launcher = job->binding.by_launcher};
  end_step(job);
  return sound;
}

static bool start_runtime(ru_job *job, const ru_init_call *call) {
  begin_step(job, RU_STEP_KOKKOS, true);
  ru_runtime_start(job, call->argc, call->argv);
  end_step(job);
  return agree(job); /* also without Kokkos: other ranks may run a build that has it */
}

static unsigned own_capabilities(const ru_job *job) {
  bool bound = job->binding.ordinal >= 0;
  return job->answers.capabilities | (unsigned)bound << RUNUP_CAP_DEVICE |
         (unsigned)RUNUP_HAVE_MPI << RUNUP_CAP_MPI |
         (unsigned)ru_kokkos_running() << RUNUP_CAP_KOKKOS |
         (unsigned)(job->thread_level == RUNUP_THREAD_MULTIPLE) << RUNUP_CAP_THREAD_MULTIPLE |
         (unsigned)(bound && !job->binding.peers_hidden) << RUNUP_CAP_PEERS_VISIBLE;
}

static void check_device_buffers(ru_job *job, const ru_check_request *request) {
  begin_step(job, RU_STEP_CHECK, false); /* the check guards each transfer itself */
  ru_check_device_buffers(job, request);
  ru_restore_device(job);
  job->capabilities = ru_common_bits(job->group, own_capabilities(job));
  agree(job);
  end_step(job);
}

static void clear(ru_job *job) {
  memset(job, 0, sizeof *job);
  job->binding.ordinal = job->gpu.held = job->placement.refused = -1;
  job->init_thread = pthread_self();
}

void ru_sequence_start(ru_job *job, const ru_init_call *call) {
  clear(job);
  ru_take_over_from_hook(&job->findings);

  /* Errors are held until MPI is up, since a rank that left now would hang the others. */
  read_settings(job, call, ru_kokkos.version);
  bool mpi_can_start = ru_comm_state_now() != RU_COMM_ENDED;
  if (mpi_can_start && !job->mpi_adopted) {
    if (job->order == RUNUP_ORDER_GPU_FIRST)
      mpi_can_start = start_gpu(job);
    bind_device(job, ru_bind_before_mpi); /* with no GPU started, the rank only abstains */
  }
  if (!mpi_can_start || !start_mpi(job, call)) {
    ru_accept_findings_alone(&job->findings, ru_job_rank(job));
    ru_print_new_findings(job);
    return;
  }
  if (job->order == RUNUP_ORDER_MPI_FIRST)
    start_gpu(job);
  if (!audit_placement(job) || !start_runtime(job, call))
    return;
  ru_comm_hand_over(job->node.group);
  check_device_buffers(job, &(ru_check_request){.in_init = true});
}

/* The ranks of an unknown launcher must not pass for lone processes, and all take one device. */
static bool is_lone_process(const ru_job *job) {
  ru_env env = ru_environ();
  bool has_rank = ru_env_value(env, "PMI_RANK") || ru_env_value(env, "PMIX_RANK") ||
                  ru_env_value(env, "OMPI_COMM_WORLD_RANK");
  bool has_size_one =
      ru_env_count(env, "PMI_SIZE") == 1 || ru_env_count(env, "OMPI_COMM_WORLD_SIZE") == 1;
  return job->launch.launcher == RU_LAUNCHER_NONE && !job->settings.local_rank_var[0] &&
         (!has_rank || has_size_one);
}

static void choose_without_binding(ru_job *job) {
  if (is_lone_process(job)) {
    job->launch.local_rank = 0;
    job->launch.local_size = 1;
  }
  ru_choice choice = ru_choose_before_mpi(job);
  job->binding.method = choice.method;
  job->binding.ordinal = choice.ordinal;
  ru_audit_choice(job);
}

void ru_sequence_choose(ru_job *job, const ru_init_call *call) {
  clear(job);
  read_settings(job, call, 0); /* the Kokkos that follows may not be this build's */
  start_gpu(job);
  bind_device(job, choose_without_binding);
  ru_accept_findings_alone(&job->findings, ru_job_rank(job));
  /* The caller prints an error. The rest would be the same from every rank. */
  if (ru_job_rank(job) == 0 && ru_first_error(&job->findings) == RU_FINDING_COUNT)
    ru_print_new_findings(job);
}

void ru_sequence_check(ru_job *job, const ru_check_request *request) {
  /* An earlier check's errors were returned then, and must not decide this one. Sharing stays
   * until a rank moves. */
  for (ru_finding_id id = 0; id < RU_FINDING_COUNT; id++)
    if (ru_finding_phase(id) == RU_PHASE_CHECK ||
        (id != RU_DEVICE_SHARED && job->findings.agreed[id].severity == RUNUP_SEVERITY_ERROR))
      job->findings.agreed[id] = (ru_finding){0};
  job->findings.step = ru_step_name(RU_STEP_CHECK);
  if (ru_follow_moved_device(job)) {
    job->findings.agreed[RU_DEVICE_SHARED] = job->findings.agreed[RU_DEVICE_FAR] =
        job->findings.agreed[RU_DEVICE_IDLE] = (ru_finding){0};
    ru_audit_devices(job);
    ru_audit_distance(job);
  }
  check_device_buffers(job, request);
}

void ru_sequence_end(ru_job *job) {
  if (job->kokkos_started)
    ru_kokkos_end();
  ru_layout_free(job->placement.layout);
  ru_node_free(&job->node);
  ru_comm_close(&job->group);
  if (job->ends_mpi)
    ru_comm_end();
}
