#include "check/check.h"

#include "check/policy.h"
#include "check/routes.h"
#include "check/run.h"
#include "check/trial.h"
#include "report/log.h"
#include "runtime/kokkos.h"

#include <string.h>

enum { KIB = 1 << 10, MIB = 1 << 20, FAR = 128 * KIB + 64 }; /* FAR is past any first page */

/* Whole 2 MiB units, so that the CUDA driver shares no page with other allocations. */
enum { BLOCK_BYTES = 6 * MIB, DEEP_BLOCK_BYTES = 130 * MIB };

/* Sizes fall between the protocol thresholds of common MPI libraries, and each is at most 8 times
 * the one before it. */
static const ru_shape smallest[] = {{8, FAR}, {0}};
static const ru_shape larger[] = {{64, FAR},
                                  {512, FAR},
                                  {2 * KIB, FAR},
                                  {6 * KIB, 0},
                                  {12 * KIB, FAR},
                                  {25800, FAR + 4},
                                  {48 * KIB, 0},
                                  {96 * KIB, FAR},
                                  {256 * KIB, FAR},
                                  {2 * MIB, FAR},
                                  {0}};
static const ru_shape largest[] = {{8 * MIB, FAR + 4}, {64 * MIB, FAR}, {0}};
static const ru_shape for_groups[] = {{64, FAR}, {256 * KIB, FAR}, {0}};

/* Pool memory that is tried only in case the program uses it. */
static bool is_extra_pool(const ru_run *run, runup_memory memory) {
  return memory == RUNUP_MEMORY_POOL && !run->terms.deep;
}

static bool has_route(const ru_run *run, runup_memory memory, int path) {
  const ru_job *job = run->session.job;
  if (path == RUNUP_ROUTE_SELF)
    return !run->terms.waive_self || job->group.size == 1;
  return ru_route_exists(&job->node, ru_path_route(path)) &&
         (!is_extra_pool(run, memory) || run->terms.pool == RUNUP_POOL_ALL_ROUTES);
}

static void record(ru_run *run, runup_memory memory, int path, ru_outcome outcome) {
  ru_outcome *kept = &run->session.job->answers.outcomes[memory][path];
  ru_merge_outcomes(&outcome, kept, sizeof outcome);
  if (memory == RUNUP_MEMORY_PLAIN && path < RU_P2P_PATHS && kept->verdict == RUNUP_WORKS)
    run->session.some_works = true;
}

static void trace_result(const ru_run *run, runup_memory memory, int path) {
  const ru_job *job = run->session.job;
  char source[96];
  char cause[RU_CAUSE_TEXT_SIZE];
  runup_result result = ru_result_view(&job->answers, memory, path, cause);
  ru_describe_source(ru_run_source(run, memory), source, sizeof source);
  ru_trace(job, "result for %s, %s: %s %s %s%s%s", source, ru_path_name(path), result.verdict_name,
           result.verdict == RUNUP_WORKS ? "up to" : "at", ru_size_to_text(result.bytes).text,
           cause[0] ? ": " : "", cause);
}

/* True if the outcome on host memory is sound. Otherwise the fault is MPI's, and is recorded. */
static bool accept_control(ru_run *run, runup_memory memory, int path, ru_outcome outcome) {
  if (outcome.verdict != RUNUP_BROKEN)
    return true;
  outcome.host_fails_too = true;
  run->session.job->answers.outcomes[memory][path] = outcome;
  return false;
}

static bool passes_control(ru_run *run, runup_memory memory, int path, const ru_shape *shapes) {
  return accept_control(run, memory, path,
                        ru_try_shapes(&run->session, &run->control, path, shapes));
}

/* A network driver with a peer-memory module turns to the GPU only for pages that it cannot pin, so
 * it would take an open decoy for the buffer. A closed one still catches the CPU, but a copy by the
 * kernel fails on it. So it is closed only on evidence that MPI knows device memory. */
static bool needs_closed_decoy(const ru_run *run, const ru_block *block, int path) {
  const ru_evidence *seen = &run->session.evidence;
  runup_verdict so_far =
      ru_answers_verdict(&run->session.job->answers, block->source.memory, RUNUP_OPS_P2P);
  /* A rank's message to itself never goes through the kernel, so it needs no evidence. */
  bool safe = seen->ucx_selected ? run->terms.likely == RUNUP_CLAIM_YES
                                 : so_far == RUNUP_WORKS || path == RUNUP_ROUTE_SELF;
  return seen->peer_memory_module && so_far != RUNUP_BROKEN && safe;
}

static bool works_for(ru_run *run, ru_block *block, int path, const ru_shape *shapes) {
  bool closed = needs_closed_decoy(run, block, path);
  if (closed)
    ru_decoy_close_until_touched(&block->decoy);
  ru_outcome outcome = ru_try_shapes(&run->session, block, path, shapes);
  if (closed)
    ru_decoy_open(&block->decoy);
  record(run, block->source.memory, path, outcome);
  /* The first control was small, and MPI may be failing at this size on any memory. */
  if (outcome.verdict == RUNUP_BROKEN && outcome.cause < RU_CAUSE_CPU_TOUCH &&
      path < RU_P2P_PATHS && shapes != smallest)
    passes_control(run, block->source.memory, path,
                   (const ru_shape[]){{outcome.bytes, outcome.offset}, {0}});
  return outcome.verdict == RUNUP_WORKS;
}

static void check_burst(ru_run *run, ru_source source, runup_route route) {
  ru_outcome outcome = ru_try_burst(&run->session, source, route);
  record(run, source.memory, (int)route, outcome);
  if (outcome.verdict == RUNUP_UNTESTED)
    run->burst_skipped = true;
  if (outcome.verdict == RUNUP_BROKEN)
    accept_control(run, source.memory, (int)route,
                   ru_try_burst(&run->session, run->control.source, route));
}

static void check_route(ru_run *run, ru_block *block, runup_route route) {
  int path = (int)route;
  if (works_for(run, block, path, smallest) && works_for(run, block, path, larger) &&
      run->terms.deep && works_for(run, block, path, largest))
    check_burst(run, block->source, route);
  trace_result(run, block->source.memory, path);
}

static void check_other_operations(ru_run *run, ru_block *block) {
  ru_job *job = run->session.job;
  runup_memory memory = block->source.memory;
  if (run->terms.ops & (RUNUP_OPS_COLLECTIVES | RUNUP_OPS_ONE_SIDED))
    run->session.bounded_group = ru_comm_split(job->group, ru_bounded_group_colour(&job->node));
  for (int path = RU_P2P_PATHS; path < RU_PATH_COUNT && !ru_comm_failure(); path++) {
    runup_operation operation = ru_path_operation(path);
    bool moves_nothing =
        job->group.size == 1 && (operation == RUNUP_OP_BCAST || operation == RUNUP_OP_IBCAST);
    if (!(ru_path_ops(path) & run->terms.ops) || moves_nothing)
      continue;
    if (passes_control(run, memory, path, for_groups))
      works_for(run, block, path, for_groups);
    trace_result(run, memory, path);
  }
}

static bool is_forced(const ru_run *run, runup_memory memory) {
  const ru_job *job = run->session.job;
  return job->settings.options.device_mpi == RUNUP_DEVICE_MPI_REQUIRE &&
         (memory == RUNUP_MEMORY_PLAIN || memory == job->answers.program_memory);
}

static ru_decision decide(const ru_run *run, runup_memory memory, ru_host_side side) {
  const ru_answers *answers = &run->session.job->answers;
  bool forced = is_forced(run, memory);
  if (memory == RUNUP_MEMORY_PLAIN)
    return ru_decide(side, run->terms.likely, forced);
  if (is_extra_pool(run, memory))
    return side == RU_SIDE_RESERVED ? RU_TRY : RU_TOO_RISKY;
  return ru_decide_after_plain(side, run->terms.likely, forced,
                               answers->decisions[RUNUP_MEMORY_PLAIN],
                               ru_answers_verdict(answers, RUNUP_MEMORY_PLAIN, RUNUP_OPS_P2P));
}

/* Collective. Where point-to-point fails, the rest is likely to fault without a decoy. So is a
 * reduction where only UCX knows the GPU, since MPI then does the arithmetic on the CPU. */
static bool other_operations_are_safe(ru_run *run, runup_memory memory, ru_host_side side) {
  bool works = ru_answers_verdict(&run->session.job->answers, memory, RUNUP_OPS_P2P) == RUNUP_WORKS;
  bool only_ucx = run->terms.likely == RUNUP_CLAIM_YES && run->terms.claim != RUNUP_CLAIM_YES;
  if (works && (!only_ucx || is_forced(run, memory)))
    return true;
  bool safe = works ? side != RU_SIDE_CLOSED : side == RU_SIDE_RESERVED;
  return ru_session_meet(&run->session, !safe) == 0;
}

static void check_memory(ru_run *run, runup_memory memory) {
  ru_job *job = run->session.job;
  ru_answers *answers = &job->answers;
  ru_block block;
  ru_device_error error = {0};
  ru_decision decision = RU_NOT_ALLOCATED;
  ru_host_side side = RU_SIDE_CLOSED;
  if (ru_block_allocate(&block, ru_run_source(run, memory),
                        run->terms.deep ? DEEP_BLOCK_BYTES : BLOCK_BYTES, &error)) {
    side = ru_block_protect(&block, job->settings.options.decoy == RUNUP_DECOY_ON);
    decision = decide(run, memory, side);
  } else if (memory == answers->program_memory) {
    RU_FORMAT(run->allocation_error, "%s", error.text);
  }
  answers->decisions[memory] = (ru_decision)ru_session_meet(&run->session, (int)decision);

  if (answers->decisions[memory] <= RU_TRY_MAY_BE_SLOW) {
    for (int path = 0; path < RU_P2P_PATHS; path++)
      if (has_route(run, memory, path))
        check_route(run, &block, ru_path_route(path));
    if (memory == RUNUP_MEMORY_PLAIN)
      answers->plain_is_usable = ru_answers_verdict(answers, memory, RUNUP_OPS_P2P) == RUNUP_WORKS;
    if (memory == answers->program_memory && run->terms.ops != RUNUP_OPS_P2P &&
        other_operations_are_safe(run, memory, side))
      check_other_operations(run, &block);
  }
  ru_block_release(&block);
}

static void run_transfers(ru_run *run) {
  /* Host messages go first for UCX's sake too: it must list the process's memory before the decoy
   * is laid, or it takes the buffer for host memory. */
  runup_memory program_memory = run->session.job->answers.program_memory;
  for (int path = 0; path < RU_P2P_PATHS; path++)
    if (has_route(run, program_memory, path) &&
        !passes_control(run, program_memory, path, smallest))
      return;
  check_memory(run, RUNUP_MEMORY_PLAIN);
  if (run->terms.has_allocator)
    check_memory(run, RUNUP_MEMORY_PROGRAM);
  if (run->terms.deep)
    check_memory(run, RUNUP_MEMORY_MANAGED);
  if (run->terms.deep ||
      (run->terms.pool != RUNUP_POOL_OFF && run->session.job->answers.plain_is_usable))
    check_memory(run, RUNUP_MEMORY_POOL);
}

static void choose_allocator(ru_run *run, const ru_check_request *request) {
  const ru_allocator *from_init = &run->session.job->settings.allocator;
  run->allocator = request->allocator.calls.allocate ? request->allocator : *from_init;
  if (!run->allocator.calls.allocate && ru_kokkos.allocator && ru_kokkos_running()) {
    ru_allocator_read(&run->allocator, ru_kokkos.allocator);
    run->session.evidence.kokkos_pool_option = ru_kokkos.pool_option;
  }
}

static void check_in_earnest(ru_job *job, const ru_check_request *request, ru_terms terms) {
  ru_run run = {.terms = terms};
  ru_device_error error = {0};
  size_t block_bytes = terms.deep ? DEEP_BLOCK_BYTES : BLOCK_BYTES;
  run.terms.ready =
      ru_session_begin(&run.session, job, block_bytes / 2) &&
      ru_block_allocate(&run.control, (ru_source){.on_host = true}, block_bytes, &error);
  if (!run.terms.ready)
    ru_raise_out_of_memory(&job->findings);
  choose_allocator(&run, request);
  run.session.evidence.claim = terms.claim;
  run.terms.likely = ru_likely_support(&run.session.evidence);
  run.terms.has_allocator = run.allocator.calls.allocate != NULL;
  run.terms.ready = run.terms.ready && !ru_raised_error(&job->findings);
  /* No deadline here: a rank that arrives late has not hung. */
  ru_comm_reduce(job->group, &run.terms, sizeof run.terms, ru_merge_terms);

  run.session.pool_is_extra = is_extra_pool(&run, RUNUP_MEMORY_POOL);
  job->answers.claim = run.session.evidence.claim = run.terms.claim;
  run.session.evidence.peers_hidden = run.terms.peers_hidden;
  job->answers.program_memory = run.terms.has_allocator ? RUNUP_MEMORY_PROGRAM : RUNUP_MEMORY_PLAIN;
  if (run.terms.ready && !ru_comm_failure()) {
    run_transfers(&run);
    ru_session_meet(&run.session, 0); /* the last release may hang or crash too */
    ru_draw_conclusions(&run);
  } else {
    RU_FORMAT(job->answers.reason, "an error came before the check");
  }
  ru_block_release(&run.control);
  ru_session_end(&run.session);
}

static void answer_unchecked(ru_job *job, ru_terms terms) {
  static const char *const reasons[] = {
      [RUNUP_DEVICE_MPI_LATER] = "the check is left to runup_check",
      [RUNUP_DEVICE_MPI_ASSUME] = "they are assumed to work (RUNUP_DEVICE_MPI=assume)",
      [RUNUP_DEVICE_MPI_OFF] = "they are switched off (RUNUP_DEVICE_MPI=off)"};
  ru_answers *answers = &job->answers;
  runup_device_mpi_mode mode = job->settings.options.device_mpi;
  ru_comm_reduce(job->group, &terms, sizeof terms, ru_merge_terms);
  answers->claim = terms.claim;
  RU_FORMAT(answers->reason, "%s", reasons[mode]);
  answers->plain_is_usable = mode == RUNUP_DEVICE_MPI_ASSUME;
  if (mode != RUNUP_DEVICE_MPI_ASSUME && job->program_requires_device_mpi)
    ru_raise(&job->findings, RU_DEVICE_MPI_UNTESTED, RUNUP_SEVERITY_WARNING,
             job->settings.remedy[0] ? job->settings.remedy : "Unset RUNUP_DEVICE_MPI.",
             "The program requires device buffers, and may send them although %s.",
             answers->reason);
  if (mode == RUNUP_DEVICE_MPI_ASSUME)
    answers->capabilities = ru_capabilities_of_ops(terms.ops);
}

void ru_check_device_buffers(ru_job *job, const ru_check_request *request) {
  runup_device_mpi_mode mode = job->settings.options.device_mpi;
  memset(&job->answers, 0, sizeof job->answers);
  if (job->binding.ordinal < 0 || !RUNUP_HAVE_MPI) {
    RU_FORMAT(job->answers.reason, "%s",
              RUNUP_HAVE_MPI ? "runup has bound no GPU" : "this build has no MPI");
    if (mode == RUNUP_DEVICE_MPI_REQUIRE)
      ru_raise(&job->findings, RU_DEVICE_MPI_UNTESTED, RUNUP_SEVERITY_ERROR,
               "Run with MPI and GPUs, or set RUNUP_DEVICE_MPI=auto.",
               "Device buffers are required, but %s.", job->answers.reason);
    return;
  }
  ru_terms terms = ru_terms_of(job, request);
  if (mode == RUNUP_DEVICE_MPI_OFF || mode == RUNUP_DEVICE_MPI_ASSUME ||
      (mode == RUNUP_DEVICE_MPI_LATER && request->in_init))
    answer_unchecked(job, terms);
  else
    check_in_earnest(job, request, terms);
}
