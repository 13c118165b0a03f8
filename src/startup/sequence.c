/* The start-up sequence, its repeat for runup_check, and its reverse. */
#include "startup/steps.h"

#include "findings/log.h"
#include "guard/crash_guard.h"
#include "placement/audit/audit.h"
#include "runtime/kokkos.h"

#include <string.h>

const char *const ru_step_names[] = {
    [RU_STEP_SETTINGS] = "read settings",    [RU_STEP_GPU] = "start GPU",
    [RU_STEP_BIND] = "bind device",          [RU_STEP_MPI] = "start MPI",
    [RU_STEP_AUDIT] = "audit placement",     [RU_STEP_KOKKOS] = "start Kokkos",
    [RU_STEP_CHECK] = "check device buffers"};

bool ru_wants_final_barrier;

static void end_step(ru_job *job) {
  ru_crash_guard_end();
  if (job->step_began)
    job->step_seconds[job->step] += ru_now() - job->step_began;
  job->step_began = 0;
}

/* Ends the step before it. In a `guarded` step, a crash prints a message that names the step. */
static void begin_step(ru_job *job, ru_step step, bool guarded) {
  static const char remedy[] =
      "The fault is in what this step calls, or in how that was built. Run `runup doctor` under "
      "the same launcher line for the compiler and library versions, and try another compiler, or "
      "the other RUNUP_ORDER.";
  end_step(job);
  job->step = step;
  job->step_began = ru_now();
  job->findings.step = ru_step_names[step];
  ru_watch_step(job);
  bool explains_mpi =
      RUNUP_HAVE_MPI && step == RU_STEP_MPI && job->settings.options.trace == RUNUP_TRACE_ON;
  if (!job->step_seconds[step])
    ru_trace(&job->settings.options, ru_job_rank(job),
             explains_mpi ? ru_mpi_step_event(job) : (ru_event){.kind = RU_EVENT_STEP},
             "step \"%s\"", ru_step_names[step]);
  if (!guarded)
    return;
  ru_crash_guard_begin();
  ru_crash_guard_set_message(ru_fatal_message(&job->findings, ru_job_rank(job), RU_START_CRASH,
                                              "The process crashed while it was starting.", remedy)
                                 .text);
}

static ru_placement_input placement_input(ru_job *job) {
  return (ru_placement_input){.settings = &job->settings,
                              .launch = &job->launch,
                              .request = &job->request,
                              .devices = &job->devices,
                              .findings = &job->findings,
                              .is_cray_mpich = job->mpi.family == RU_MPI_CRAY,
                              .job = job->comm,
                              .world_size = job->world_size,
                              .node = &job->node,
                              .order = job->order,
                              .runup_started_mpi = job->mpi_started,
                              .adopted_mpi = job->mpi_adopted,
                              .starts_program = job->starts_program,
                              .was_spawned = job->was_spawned,
                              .is_hooked = job->is_hooked,
                              .is_open_mpi = job->mpi.family == RU_MPI_OPEN_MPI};
}

ru_check_input ru_job_check_input(ru_job *job) {
  return (ru_check_input){.settings = &job->settings,
                          .mpi = &job->mpi,
                          .job = job->comm,
                          .gpu_ranks = job->has_host_ranks ? job->gpu_ranks : job->comm,
                          .node = job->has_host_ranks ? &job->gpu_node : &job->node,
                          .has_host_ranks = job->has_host_ranks,
                          .is_whole_world =
                              !job->has_host_ranks && job->comm.size == job->world_size,
                          .stages = job->stages,
                          .thread_level = job->thread_level,
                          .device = job->placement.binding.ordinal,
                          .peers_hidden = job->placement.binding.peers_hidden,
                          .has_peer_gpu = ru_has_peer_gpu(&job->placement, &job->node),
                          .offload_allocator = job->offload_allocator,
                          .findings = &job->findings};
}

static void print_new_findings(ru_job *job) {
  ru_print_new_findings(&job->findings, &job->settings.options, job->comm, job->launch.rank);
}

static void read_settings(ru_job *job, const ru_init_call *call) {
  begin_step(job, RU_STEP_SETTINGS, false);
  ru_settings *settings = &job->settings;
  ru_settings_read(settings, call->options, ru_environ(), ru_is_gpu_build(), &job->findings);
  ru_choose_kokkos(job, call->options);
  /* The program that follows runup_choose may have another Kokkos than this build. */
  int kokkos_version = job->starts_program ? 0 : ru_kokkos.version;
  job->launch =
      ru_launch_read(ru_environ(), settings->local_rank_var[0] ? settings->local_rank_var : NULL);
  job->sibling_key = ru_sibling_key(&job->launch);
  ru_watch_step(job); /* again, now that the timeout is known */
  if (job->launch.garbled[0])
    ru_raise(&job->findings, RU_LAUNCHER_GARBLED, RUNUP_SEVERITY_WARNING,
             "Look for a wrapper script that sets or drops it.", "%s. runup does without it.",
             job->launch.garbled);
  if (settings->options.gpu != RUNUP_GPU_OFF && ru_is_gpu_build())
    ru_request_read(&job->request, settings, ru_environ(), call->argc ? *call->argc : 0,
                    call->argv ? *call->argv : NULL, kokkos_version, &job->findings);
}

/* This must come before MPI_Init, which may start the runtime too. */
static void note_started_runtime(ru_job *job) {
  job->devices.were_used = ru_device_may_have_started();
}

static bool start_gpu(ru_job *job) {
  begin_step(job, RU_STEP_GPU, true);
  return ru_start_gpu(job);
}

static void bind_device(ru_job *job, void (*bind)(ru_placement *, const ru_placement_input *)) {
  ru_placement_input in = placement_input(job);
  begin_step(job, RU_STEP_BIND, true);
  bind(&job->placement, &in);
}

static bool start_mpi(ru_job *job, const ru_init_call *call) {
  /* Open MPI installs its own crash report only where it finds no handler. */
  begin_step(job, RU_STEP_MPI, !ru_mpi_is_open_mpi(&job->mpi));
  return ru_start_mpi(job, call);
}

/* Collective. False on all ranks once any has met an error. */
static bool agree(ru_job *job) {
  ru_agree_on_findings(&job->findings, job->comm);
  print_new_findings(job);
  if (ru_first_error(&job->findings) == RU_FINDING_COUNT)
    return true;
  /* A program may abort as soon as the call fails, so no rank returns before rank 0 has printed. */
  ru_all(job->comm, true);
  return false;
}

static bool bind_and_audit(ru_job *job) {
  ru_placement *placement = &job->placement;
  ru_placement_input in = placement_input(job);
  begin_step(job, RU_STEP_AUDIT, false);
  bool formed = ru_node_form(&job->node, job->comm, job->comm, &job->findings) &&
                ru_placement_allocate(placement, &in);
  if (formed)
    bind_device(job, ru_bind_after_mpi);
  begin_step(job, RU_STEP_AUDIT, false);
  if (formed) {
    ru_compare_architectures(job);
    ru_settle_who_has_gpus(job);
    ru_audit_launch(placement, &in);
    ru_audit_sharing(placement, &in);
    ru_audit_devices(placement, &in);
    ru_audit_sizes(placement, &in);
    ru_audit_free_memory(placement, &in);
    ru_audit_distance(placement, &in);
    ru_audit_cores(placement, &in);
    ru_compare_nodes(job);
    job->findings.node_count = job->node.ring.count;
  }
  ru_blame_host(&job->findings, RU_NO_DEVICE);
  ru_blame_host(&job->findings, RU_DEVICE_UNAVAILABLE);
  ru_blame_host(&job->findings, RU_DEVICE_BUSY);
  bool sound = agree(job);
  end_step(job);
  return sound;
}

static bool start_runtimes(ru_job *job, const ru_init_call *call) {
  begin_step(job, RU_STEP_KOKKOS, true);
  ru_bind_offloads(job);
  ru_start_kokkos(job, call->argc, call->argv ? *call->argv : NULL);
  end_step(job);
  return agree(job); /* also without Kokkos: other ranks may run a build that has it */
}

static unsigned own_capabilities(const ru_job *job) {
  bool bound = job->placement.binding.ordinal >= 0;
  bool sees_peers = bound ? !job->placement.binding.peers_hidden : job->has_host_ranks;
  return job->results.capabilities | (unsigned)bound << RUNUP_CAP_DEVICE |
         (unsigned)RUNUP_HAVE_MPI << RUNUP_CAP_MPI |
         (unsigned)ru_kokkos_running() << RUNUP_CAP_KOKKOS |
         (unsigned)(job->thread_level == RUNUP_THREAD_MULTIPLE) << RUNUP_CAP_THREAD_MULTIPLE |
         (unsigned)sees_peers << RUNUP_CAP_PEERS_VISIBLE;
}

/* The wish for a final barrier shares this reduction, so that it costs other programs nothing. */
static void agree_on_capabilities(ru_job *job) {
  const unsigned barrier_bit = 1U << 31;
  static bool has_barrier;
  bool wants_barrier = ru_wants_final_barrier && !has_barrier && job->comm.size > 1;
  unsigned common =
      ru_common_bits(job->comm, own_capabilities(job) | (wants_barrier ? barrier_bit : 0));
  job->capabilities = common & ~barrier_bit;
  if (common & barrier_bit) {
    ru_comm_add_final_barrier(job->comm);
    has_barrier = true;
  }
}

static void check_device_buffers(ru_job *job, const ru_check_request *request) {
  ru_check_input for_check = ru_job_check_input(job);
  ru_placement_input for_placement = placement_input(job);
  begin_step(job, RU_STEP_CHECK, false); /* the check guards each transfer itself */
  ru_check_device_buffers(&for_check, request, &job->results);
  ru_restore_device(&job->placement, &for_placement);
  agree_on_capabilities(job);
  agree(job);
  end_step(job);
}

void ru_job_reset(ru_job *job) {
  memset(job, 0, sizeof *job);
  job->placement.binding.ordinal = job->placement.refusal.ordinal = -1;
  job->devices.preselected_device = -1;
  job->init_thread = pthread_self();
}

void ru_sequence_start(ru_job *job, const ru_init_call *call) {
  /* Errors are held until MPI is up, since a rank that left now would hang the others. */
  read_settings(job, call);
  note_started_runtime(job);
  job->is_hooked = call->start_mpi != NULL;
  bool mpi_can_start = ru_mpi_is_callable(job) && ru_identify_mpi(job);
  if (mpi_can_start && !job->mpi_adopted) {
    ru_complete_launch(job);
    if (job->order == RUNUP_ORDER_GPU_FIRST)
      mpi_can_start = start_gpu(job);
    /* Even a rank with no GPU started goes to the meeting, since others may wait for it. */
    bind_device(job, ru_bind_before_mpi);
  }
  if (!mpi_can_start || !start_mpi(job, call)) {
    end_step(job);
    ru_accept_findings_alone(&job->findings, ru_job_rank(job));
    print_new_findings(job);
    return;
  }
  if (job->order == RUNUP_ORDER_MPI_FIRST)
    start_gpu(job);
  if (!bind_and_audit(job) || !start_runtimes(job, call))
    return;
  ru_comm_restore_handler(job->node.comm); /* the program gets it from runup_node_comm */
  check_device_buffers(job, &(ru_check_request){.in_init = true});
}

static void choose_and_audit(ru_placement *placement, const ru_placement_input *in) {
  ru_choose_before_mpi(placement, in);
  ru_audit_choice(placement, in);
}

void ru_sequence_choose(ru_job *job, const ru_init_call *call) {
  job->starts_program = true;
  read_settings(job, call);
  note_started_runtime(job);
  if (!ru_comm_find_clash().other_gets_calls)
    ru_identify_mpi(job);
  ru_complete_launch(job);
  ru_keep_own_slices(job);
  start_gpu(job);
  if (!job->settings.local_rank_var[0] && ru_launch_is_lone(ru_environ(), &job->launch)) {
    job->launch.local_rank = 0;
    job->launch.local_size = 1;
  }
  bind_device(job, choose_and_audit);
  end_step(job);
  ru_accept_findings_alone(&job->findings, ru_job_rank(job));
  /* The caller prints an error. Other findings would be the same on every rank, except that any
   * rank may be the one that has waited at the meeting. */
  bool has_waited = job->placement.plan.led_failed_meeting &&
                    ru_finding_exists(&job->findings.agreed[RU_MEETING_FAILED]);
  if ((ru_job_rank(job) == 0 || has_waited) && ru_first_error(&job->findings) == RU_FINDING_COUNT)
    print_new_findings(job);
}

void ru_sequence_check(ru_job *job, const ru_check_request *request) {
  ru_finding *agreed = job->findings.agreed;
  /* An earlier check's errors were returned then, and must not decide this one. A refusal to share
   * a device stays until a rank moves. */
  for (ru_finding_id id = 0; id < RU_FINDING_COUNT; id++)
    if (id != RU_DEVICE_SHARED && ru_finding_kinds[id].phase != RU_PHASE_CHECK &&
        agreed[id].severity == RUNUP_SEVERITY_ERROR)
      agreed[id] = (ru_finding){0};
  /* A call with bad options leaves the earlier answers as they are. */
  if (!ru_all(job->comm, !ru_raised_error(&job->findings))) {
    agree(job);
    return;
  }
  for (ru_finding_id id = 0; id < RU_FINDING_COUNT; id++)
    if (ru_finding_kinds[id].phase == RU_PHASE_CHECK)
      agreed[id] = (ru_finding){0};
  ru_placement_input in = placement_input(job);
  if (ru_follow_moved_device(&job->placement, &in,
                             pthread_equal(pthread_self(), job->init_thread))) {
    agreed[RU_DEVICE_SHARED] = agreed[RU_DEVICE_FAR] = agreed[RU_DEVICE_IDLE] = (ru_finding){0};
    agreed[RU_DEVICES_DIFFER] = agreed[RU_DEVICE_BUSY] = (ru_finding){0};
    ru_audit_sharing(&job->placement, &in);
    ru_audit_sizes(&job->placement, &in);
    ru_audit_distance(&job->placement, &in);
  }
  check_device_buffers(job, request);
}

void ru_sequence_check_mixed_pairs(ru_job *job) {
  ru_check_input in = ru_job_check_input(job);
  begin_step(job, RU_STEP_CHECK, false);
  ru_check_mixed_pairs(&in, &job->results);
  agree(job);
  end_step(job);
}

void ru_sequence_compare_speeds(ru_job *job, runup_speed *earlier, runup_speed *now) {
  ru_check_input in = ru_job_check_input(job);
  ru_compare_speeds(&in, &job->results, earlier, now);
  agree(job);
}

void ru_sequence_end(ru_job *job) {
  if (job->kokkos_started)
    ru_kokkos_end();
  ru_rank_list_free(&job->gathered);
  ru_placement_free(&job->placement);
  ru_node_free(&job->gpu_node);
  ru_comm_free(&job->gpu_ranks);
  ru_node_free(&job->node);
  ru_comm_close(&job->comm);
  if (job->mpi_started && !job->is_hooked)
    ru_comm_end();
}
