#include "check/run.h"

#include "check/conclusions.h"
#include "check/trials/policy.h"
#include "check/trials/routes.h"
#include "check/trials/trial.h"
#include "findings/log.h"
#include "runtime/kokkos.h"

/* Pool memory that is tried only in case the program uses it. */
static bool is_extra_pool(const ru_run *run, runup_memory memory) {
  return memory == RUNUP_MEMORY_POOL && !run->config.deep;
}

static bool has_route(const ru_run *run, runup_memory memory, int path) {
  if (!ru_is_p2p(path))
    return false;
  if (path == RU_PATH_SELF)
    return !run->config.waive_self;
  return ru_route_exists(run->session.in->node, ru_paths[path].route) &&
         (!is_extra_pool(run, memory) || run->config.pool == RUNUP_POOL_ALL_ROUTES);
}

static void record(ru_run *run, runup_memory memory, int path, ru_outcome outcome) {
  ru_outcome *kept = &run->results.outcomes[memory][path];
  ru_merge_outcomes(&outcome, kept, sizeof outcome);
  if (memory == RUNUP_MEMORY_PLAIN && ru_is_p2p(path) && kept->verdict == RUNUP_WORKS)
    run->session.some_works = true;
}

static void trace_result(const ru_run *run, runup_memory memory, int path) {
  const ru_check_input *in = run->session.in;
  ru_text cause;
  runup_result result = ru_result_view(&run->results, memory, path, &cause);
  ru_text detail = {""};
  if (result.verdict == RUNUP_BROKEN)
    RU_FORMAT(detail.text, ", offset %zu", run->results.outcomes[memory][path].offset);
  ru_trace(&in->settings->options, in->gpu_ranks.rank, (ru_event){0},
           "result for %s, %s: %s %s %s%s%s%s", ru_describe_source(ru_run_source(run, memory)).text,
           ru_paths[path].name, result.verdict_name, result.verdict == RUNUP_WORKS ? "up to" : "at",
           ru_size_to_text(result.bytes).text, detail.text, cause.text[0] ? ": " : "", cause.text);
}

/* The control is the same transfer on host memory. True if it worked. Otherwise the fault is MPI's
 * and not the GPU's, and is recorded so. */
static bool accept_control(ru_run *run, runup_memory memory, int path, ru_outcome outcome) {
  if (outcome.verdict != RUNUP_BROKEN)
    return true;
  outcome.host_fails_too = true;
  run->results.outcomes[memory][path] = outcome;
  return false;
}

static ru_suspicion *suspicion_about(ru_run *run, const ru_block *block) {
  return block->source.on_host ? &run->host_suspicion : &run->suspicions[block->source.memory];
}

/* The first transfer on a route may have to connect, so one alone says nothing about speed. */
static ru_outcome try_and_trace(ru_run *run, ru_block *block, int path, const ru_shape *shapes) {
  ru_outcome outcome = ru_try_shapes(&run->session, block, path, shapes);
  run->failed_here |= run->session.latest.failed;
  if (!ru_is_p2p(path))
    return outcome;
  ru_trace_failure(&run->session, block, path, shapes, &outcome, suspicion_about(run, block));
  if (shapes == ru_larger_shapes && !run->has_found_slow_node)
    run->has_found_slow_node = ru_trace_slowness(&run->session, block, path, shapes, &outcome);
  return outcome;
}

static bool passes_control(ru_run *run, runup_memory memory, int path, const ru_shape *shapes) {
  return accept_control(run, memory, path, try_and_trace(run, &run->control, path, shapes));
}

/* With a peer-memory module, a network driver first tries to pin a buffer's host pages, and asks
 * the GPU only if that fails. So it would send an open decoy instead of the real buffer. A closed
 * decoy avoids that and still catches the CPU, but a copy by the kernel fails on it and may end the
 * job. So it is closed only on evidence that MPI knows device memory. */
static bool needs_closed_decoy(const ru_run *run, const ru_block *block, int path) {
  const ru_evidence *seen = &run->session.evidence;
  runup_verdict so_far = ru_results_verdict(&run->results, block->source.memory, RUNUP_OPS_P2P);
  /* A rank's message to itself never goes through the kernel, so it needs no evidence. */
  bool safe = seen->ucx_selected ? run->config.likely == RUNUP_CLAIM_YES
                                 : so_far == RUNUP_WORKS || path == RU_PATH_SELF;
  return seen->peer_memory_module && so_far != RUNUP_BROKEN && safe;
}

static ru_outcome try_on_device(ru_run *run, ru_block *block, int path, const ru_shape *shapes) {
  bool closed = needs_closed_decoy(run, block, path);
  if (closed)
    ru_decoy_close_until_touched(&block->decoy);
  ru_outcome outcome = try_and_trace(run, block, path, shapes);
  if (closed)
    ru_decoy_open(&block->decoy);
  return outcome;
}

static bool works_for(ru_run *run, ru_block *block, int path, const ru_shape *shapes) {
  ru_outcome outcome = try_on_device(run, block, path, shapes);
  record(run, block->source.memory, path, outcome);
  return outcome.verdict == RUNUP_WORKS;
}

static ru_outcome try_and_trace_burst(ru_run *run, ru_block *block, int path) {
  ru_outcome outcome = ru_try_burst(&run->session, block->source, path);
  run->failed_here |= run->session.latest.failed;
  ru_trace_failure(&run->session, block, path, NULL, &outcome, suspicion_about(run, block));
  return outcome;
}

static void check_burst(ru_run *run, ru_block *block, int path) {
  runup_memory memory = block->source.memory;
  ru_outcome outcome = try_and_trace_burst(run, block, path);
  record(run, memory, path, outcome);
  if (outcome.verdict == RUNUP_UNTESTED)
    run->burst_skipped = true;
  if (outcome.verdict == RUNUP_BROKEN)
    accept_control(run, memory, path, try_and_trace_burst(run, &run->control, path));
}

static void check_route(ru_run *run, ru_block *block, int path) {
  if (works_for(run, block, path, ru_smallest_shapes) &&
      works_for(run, block, path, ru_larger_shapes) && run->config.deep &&
      works_for(run, block, path, ru_largest_shapes))
    check_burst(run, block, path);
  trace_result(run, block->source.memory, path);
}

static void check_other_operations(ru_run *run, ru_block *block) {
  const ru_check_input *in = run->session.in;
  runup_memory memory = block->source.memory;
  for (int path = 0; path < RU_PATH_COUNT && !ru_comm_failure(in->job); path++) {
    ru_operation operation = ru_paths[path].operation;
    bool moves_nothing =
        in->gpu_ranks.size == 1 && (operation == RUNUP_OP_BCAST || operation == RUNUP_OP_IBCAST);
    if (ru_is_p2p(path) || !(ru_paths[path].ops & run->config.ops) || moves_nothing)
      continue;
    if (passes_control(run, memory, path, ru_group_shapes))
      works_for(run, block, path, ru_group_shapes);
    trace_result(run, memory, path);
  }
}

/* Collective. The trials for staging run only where a CPU access cannot fault. Once point-to-point
 * has failed, they need the decoy, and an MPI whose collectives may know the GPU all the same. */
static bool staging_trials_are_safe(ru_run *run, ru_host_side side) {
  bool safe = run->results.plain_is_usable
                  ? side != RU_SIDE_CLOSED
                  : side == RU_SIDE_RESERVED && run->config.claim == RUNUP_CLAIM_YES;
  return ru_session_max(&run->session, !safe) == 0;
}

/* A failure here only has that kind of call staged, so no rank counts as having seen one. */
static void check_for_staging(ru_run *run, ru_block *block) {
  const ru_check_input *in = run->session.in;
  const ru_outcome *known = run->results.outcomes[RUNUP_MEMORY_PLAIN];
  bool failed_before = run->failed_here;
  for (int path = 0; path < RU_ALL_PATH_COUNT && !ru_comm_failure(in->job); path++) {
    if (ru_is_p2p(path) || !(ru_paths[path].ops & run->config.staging_ops) ||
        (path < RU_PATH_COUNT && known[path].verdict != RUNUP_UNTESTED) ||
        (ru_has_peers(path) && known[ru_paths[path].route].verdict != RUNUP_WORKS))
      continue;
    run->for_staging[path] = try_on_device(run, block, path, ru_group_shapes);
    ru_trace(&in->settings->options, in->gpu_ranks.rank, (ru_event){0},
             "result for staging, %s: %s", ru_paths[path].name,
             ru_verdict_names[run->for_staging[path].verdict]);
  }
  run->failed_here = failed_before;
}

/* Collective. Only staging needs the runtime's pointer query, and asking about another runtime's
 * memory can do harm. */
static ru_memory_kind kind_of(ru_run *run, const ru_block *block) {
  static const ru_memory_kind expected[] = {[RUNUP_MEMORY_PLAIN] = RU_PLAIN_MEMORY,
                                            [RUNUP_MEMORY_PROGRAM] = RU_PLAIN_MEMORY,
                                            [RUNUP_MEMORY_MANAGED] = RU_MANAGED_MEMORY,
                                            [RUNUP_MEMORY_POOL] = RU_POOL_MEMORY};
  runup_memory memory = block->source.memory;
  if (!run->config.staging_ops || memory == RUNUP_MEMORY_PLAIN || memory == RUNUP_MEMORY_MANAGED)
    return expected[memory];
  ru_memory_kind own =
      block->allocation ? ru_device_locate(block->allocation).kind : expected[memory];
  return (ru_memory_kind)ru_session_max(&run->session, (int)own);
}

/* Staging meets the requirement without the risk of a crash. */
static bool is_forced(const ru_run *run, runup_memory memory) {
  const ru_check_input *in = run->session.in;
  return in->settings->options.device_mpi == RUNUP_DEVICE_MPI_REQUIRE && !run->config.staging_ops &&
         (memory == RUNUP_MEMORY_PLAIN || memory == run->results.program_memory);
}

static ru_probe_policy choose_policy(const ru_run *run, runup_memory memory, ru_host_side side) {
  const ru_check_results *results = &run->results;
  bool forced = is_forced(run, memory);
  if (memory == RUNUP_MEMORY_PLAIN)
    return ru_policy_for_plain(side, run->config.likely, forced);
  if (is_extra_pool(run, memory))
    return side == RU_SIDE_RESERVED ? RU_TRY : RU_TOO_RISKY;
  return ru_policy_after_plain(side, run->config.likely, forced,
                               results->policies[RUNUP_MEMORY_PLAIN],
                               ru_results_verdict(results, RUNUP_MEMORY_PLAIN, RUNUP_OPS_P2P));
}

/* Collective. Without a decoy, the other operations are likely to crash if point-to-point has
 * failed. A reduction is also likely to crash if only UCX supports the GPU, since MPI then does the
 * arithmetic on the CPU. */
static bool other_operations_are_safe(ru_run *run, runup_memory memory, ru_host_side side) {
  bool works = ru_results_verdict(&run->results, memory, RUNUP_OPS_P2P) == RUNUP_WORKS;
  bool only_ucx = run->config.likely == RUNUP_CLAIM_YES && run->config.claim != RUNUP_CLAIM_YES;
  if (works && (!only_ucx || is_forced(run, memory)))
    return true;
  bool safe = works ? side != RU_SIDE_CLOSED : side == RU_SIDE_RESERVED;
  return ru_session_max(&run->session, !safe) == 0;
}

static void check_memory(ru_run *run, runup_memory memory) {
  const ru_check_input *in = run->session.in;
  ru_check_results *results = &run->results;
  ru_block block;
  ru_device_error error = {0};
  ru_probe_policy policy = RU_NOT_ALLOCATED;
  ru_host_side side = RU_SIDE_CLOSED;
  if (ru_block_allocate(&block, ru_run_source(run, memory), run->control.bytes, &error)) {
    side = ru_block_add_decoy(&block, in->settings->options.decoy == RUNUP_DECOY_ON);
    policy = choose_policy(run, memory, side);
    run->plain_is_closed |= memory == RUNUP_MEMORY_PLAIN && side == RU_SIDE_CLOSED;
  } else if (memory == results->program_memory) {
    RU_FORMAT(run->allocation_error, "%s", error.text);
  }
  results->policies[memory] = (ru_probe_policy)ru_session_max(&run->session, (int)policy);
  run->kinds[memory] = kind_of(run, &block);

  if (results->policies[memory] == RU_TRY || results->policies[memory] == RU_TRY_MAY_BE_SLOW) {
    for (int path = 0; path < RU_PATH_COUNT; path++)
      if (has_route(run, memory, path))
        check_route(run, &block, path);
    if (memory == RUNUP_MEMORY_PLAIN)
      results->plain_is_usable = ru_results_verdict(results, memory, RUNUP_OPS_P2P) == RUNUP_WORKS;
    if (memory == results->program_memory && run->config.ops != RUNUP_OPS_P2P &&
        other_operations_are_safe(run, memory, side))
      check_other_operations(run, &block);
    if (memory == RUNUP_MEMORY_PLAIN && run->config.staging_ops > RUNUP_OPS_P2P &&
        staging_trials_are_safe(run, side))
      check_for_staging(run, &block);
  }
  ru_block_release(&block);
}

/* Every size goes first, since MPI changes its protocol with the size. A crash or a hang of its own
 * could not be told from the GPU's afterwards. */
static bool host_messages_work(ru_run *run) {
  runup_memory memory = run->results.program_memory;
  for (int path = 0; path < RU_PATH_COUNT; path++)
    if (has_route(run, memory, path) &&
        !(passes_control(run, memory, path, ru_smallest_shapes) &&
          passes_control(run, memory, path, ru_larger_shapes) &&
          (!run->config.deep || passes_control(run, memory, path, ru_largest_shapes))))
      return false;
  return true;
}

static void run_transfers(ru_run *run) {
  /* Host messages go first for UCX's sake too: it must list the process's memory before the decoy
   * is installed, or it takes the buffer for host memory. */
  if (!host_messages_work(run))
    return;
  check_memory(run, RUNUP_MEMORY_PLAIN);
  if (run->config.has_allocator)
    check_memory(run, RUNUP_MEMORY_PROGRAM);
  if (run->config.deep)
    check_memory(run, RUNUP_MEMORY_MANAGED);
  if (run->config.deep || (run->config.pool != RUNUP_POOL_OFF && run->results.plain_is_usable))
    check_memory(run, RUNUP_MEMORY_POOL);
}

static void choose_allocator(ru_run *run, const ru_check_input *in,
                             const ru_check_request *request) {
  run->allocator = request->allocator.calls.allocate ? request->allocator : in->settings->allocator;
  if (run->allocator.calls.allocate)
    return;
  if (ru_kokkos.allocator && ru_kokkos_running()) {
    ru_allocator_read(&run->allocator, ru_kokkos.allocator);
    run->allocator_is_kokkos = true;
    run->session.evidence.kokkos_uses_pool = ru_kokkos.uses_pool;
  } else if (!ru_kokkos.allocator && in->offload_allocator) {
    ru_allocator_read(&run->allocator, in->offload_allocator);
  }
}

void ru_run_check(ru_run *run, const ru_check_input *in, const ru_check_request *request) {
  /* Each check sends new bytes, or an MPI that repeats those of the last one would pass. */
  static uint32_t next_salt;
  ru_check_config *config = &run->config;
  ru_evidence *evidence = &run->session.evidence;
  ru_device_error error = {0};
  size_t block_bytes = config->deep ? RU_DEEP_BLOCK_BYTES : RU_BLOCK_BYTES;
  ru_session_begin(&run->session, in, &run->results);
  if (!ru_block_allocate(&run->control, (ru_source){.on_host = true}, block_bytes, &error))
    ru_raise_out_of_memory(in->findings);
  run->session.scratch = run->control.send;
  choose_allocator(run, in, request);
  evidence->claim = config->claim;
  config->likely = ru_likely_support(evidence);
  config->has_allocator = run->allocator.calls.allocate != NULL;
  config->first_salt = next_salt;
  config->ready = !ru_raised_error(in->findings);
  /* No deadline here: a rank that arrives late has not hung. */
  ru_comm_merge(in->gpu_ranks, config, sizeof *config, ru_merge_configs);

  for (int memory = 0; memory < RU_MEMORY_KINDS; memory++)
    run->kinds[memory] = RU_PLAIN_MEMORY; /* until it has been allocated */
  run->session.salt = config->first_salt;
  run->session.pool_is_extra = is_extra_pool(run, RUNUP_MEMORY_POOL);
  run->results.claim = evidence->claim = config->claim;
  evidence->peers_hidden = config->peers_hidden;
  run->results.program_memory = config->has_allocator ? RUNUP_MEMORY_PROGRAM : RUNUP_MEMORY_PLAIN;
  if (config->ready && !ru_comm_failure(in->job)) {
    run_transfers(run);
    ru_session_max(&run->session, 0); /* the last release may hang or crash too */
    ru_conclude_check(run);
  } else {
    RU_FORMAT(run->results.reason, "an error came before the check");
  }
  next_salt = run->session.salt;
  ru_block_release(&run->control);
  ru_session_end(&run->session);
}
