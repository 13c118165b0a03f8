#include "check/conclusions.h"

#include "check/staging_decision.h"
#include "findings/log.h"

/* One entry of the table of outcomes. */
typedef struct cell {
  runup_memory memory;
  int path;
} cell;

/* The broken entries in order of importance: point-to-point first, and then plain memory first. */
typedef struct failures {
  int count;
  cell at[RU_MEMORY_KINDS * RU_PATH_COUNT];
} failures;

static const ru_outcome *outcome_of(const ru_run *run, cell at) {
  bool is_extra =
      at.memory == RUNUP_MEMORY_PLAIN && run->for_staging[at.path].verdict == RUNUP_BROKEN;
  return is_extra ? &run->for_staging[at.path] : &run->results.outcomes[at.memory][at.path];
}

static void list_failures(const ru_run *run, bool p2p, failures *list) {
  for (int index = 0; index < RU_COUNT(list->at); index++) {
    cell at = {(runup_memory)(index / RU_PATH_COUNT), index % RU_PATH_COUNT};
    if (ru_is_p2p(at.path) == p2p &&
        run->results.outcomes[at.memory][at.path].verdict == RUNUP_BROKEN)
      list->at[list->count++] = at;
  }
}

static void append_failure(const ru_run *run, cell at, char *text, size_t capacity) {
  const ru_outcome *outcome = outcome_of(run, at);
  ru_append(text, capacity, "%s, in %s", ru_describe_cause(outcome).text,
            ru_describe_transfer(at.path, outcome->bytes, outcome->peer, outcome->rank).text);
  if (!ru_is_p2p(at.path))
    ru_append(text, capacity, " on rank %d", outcome->rank);
}

static ru_text describe_claim(const ru_run *run) {
  static const char *const words[] = {[RUNUP_CLAIM_NONE] = "makes no claim of",
                                      [RUNUP_CLAIM_NO] = "says that it has no",
                                      [RUNUP_CLAIM_YES] = "claims"};
  const ru_mpi_library *mpi = run->session.in->mpi;
  ru_text claim;
  RU_FORMAT(claim.text, "%s %s %s %s support", mpi->name, mpi->version, words[run->config.claim],
            ru_backend->runtime);
  return claim;
}

static void append_failure_and_claim(const ru_run *run, cell at, char *text, size_t capacity) {
  append_failure(run, at, text, capacity);
  ru_append(text, capacity, "%s%s.", run->config.claim == RUNUP_CLAIM_YES ? ", although " : ". ",
            describe_claim(run).text);
}

static void append_coverage(const ru_run *run, char *text, size_t capacity) {
  const ru_outcome *outcomes = run->results.outcomes[run->results.program_memory];
  size_t largest = 0;
  ru_append(text, capacity, "point-to-point (");
  for (int path = 0; path < RU_PATH_COUNT; path++) {
    if (!ru_is_p2p(path) || outcomes[path].verdict != RUNUP_WORKS)
      continue;
    ru_append(text, capacity, "%s%s", largest ? ", " : "", ru_paths[path].name);
    largest = outcomes[path].bytes;
  }
  ru_append(text, capacity, ") from 8 B to %s, %s", ru_size_to_text(largest).text,
            run->config.deep && !run->burst_skipped ? "and with many messages at once"
                                                    : "one message at a time");
}

static void write_verdict(ru_run *run, const failures *broken) {
  ru_check_results *results = &run->results;
  runup_memory memory = results->program_memory;
  ru_probe_policy policy = results->policies[memory];
  results->verdict = ru_results_verdict(results, memory, RUNUP_OPS_P2P);
  if (policy == RU_UNSUPPORTED)
    results->verdict = RUNUP_BROKEN;

  char *reason = results->reason;
  if (results->verdict == RUNUP_WORKS) {
    append_coverage(run, reason, sizeof results->reason);
  } else if (results->verdict == RUNUP_BROKEN && broken->count > 0) {
    append_failure(run, broken->at[0], reason, sizeof results->reason);
  } else if (policy == RU_NOT_ALLOCATED) {
    RU_FORMAT(results->reason, "the memory for the check could not be allocated");
  } else {
    RU_FORMAT(results->reason, "%s, and trying could crash the job", describe_claim(run).text);
  }
  for (int path = 0; path < RU_PATH_COUNT; path++)
    if (ru_results_verdict(results, memory, ru_paths[path].ops) == RUNUP_WORKS)
      results->capabilities |= 1U << ru_paths[path].capability;
}

static bool is_staged(const ru_run *run, cell at) {
  return run->config.staging_ops && ru_is_stageable(run, at.memory, at.path);
}

/* Under `require`, everything that was asked for must work, or be staged. */
static runup_severity severity_of(const ru_run *run) {
  const ru_check_input *in = run->session.in;
  unsigned missing = ru_capabilities_of_ops(run->config.ops) & ~run->results.capabilities;
  if (is_staged(run, (cell){run->results.program_memory, RU_PATH_SELF}))
    missing &= ru_capabilities_of_ops(RUNUP_OPS_ONE_SIDED);
  bool fails = in->settings->options.device_mpi == RUNUP_DEVICE_MPI_REQUIRE && missing;
  return fails ? RUNUP_SEVERITY_ERROR : RUNUP_SEVERITY_WARNING;
}

static bool falls_back(const ru_run *run) {
  return run->results.verdict != RUNUP_WORKS && severity_of(run) != RUNUP_SEVERITY_ERROR &&
         run->session.in->settings->options.falls_back;
}

static void raise_with_programs_remedy(ru_run *run, ru_finding_id id, const char *seen,
                                       char remedy[RU_SENTENCES_SIZE]) {
  const ru_check_input *in = run->session.in;
  if (run->results.verdict != RUNUP_WORKS && in->settings->remedy[0])
    ru_append(remedy, RU_SENTENCES_SIZE, "%s%s", remedy[0] ? " Or: " : "", in->settings->remedy);
  ru_raise(in->findings, id, severity_of(run), remedy, "%s%s", seen,
           falls_back(run) ? " The program falls back to host buffers." : "");
}

static void append_other_failures(const ru_run *run, const failures *on_device, char *text,
                                  size_t capacity) {
  int listed = 0;
  for (int i = 1; i < on_device->count; i++) {
    cell at = on_device->at[i];
    bool other_memory = at.memory != on_device->at[0].memory && ru_is_p2p(at.path);
    if (other_memory &&
        outcome_of(run, (cell){RUNUP_MEMORY_PLAIN, at.path})->verdict == RUNUP_BROKEN)
      continue;
    ru_append(text, capacity, "%s %s%s", listed++ ? "," : " Also broken:", ru_paths[at.path].name,
              ru_is_p2p(at.path) ? " messages" : "");
    if (other_memory)
      ru_append(text, capacity, " (%s memory)", ru_memory_names[at.memory]);
  }
  if (listed > 0)
    ru_append(text, capacity, ".");
}

/* NULL unless the failure has been traced to some of the nodes. */
static const ru_suspicion *suspicion_of(const ru_run *run, cell at) {
  const ru_suspicion *suspicion =
      outcome_of(run, at)->host_fails_too ? &run->host_suspicion : &run->suspicions[at.memory];
  return ru_is_p2p(at.path) && ru_points_to_nodes(suspicion) ? suspicion : NULL;
}

/* A finding lists the hosts of the ranks that raise it, so only suspects do. */
static bool is_raised_here(const ru_run *run, cell at) {
  const ru_suspicion *suspicion = suspicion_of(run, at);
  return suspicion ? suspicion->blame != RU_BLAME_NONE : run->failed_here;
}

static void name_own_node(const ru_suspicion *suspicion, char seen[RU_SENTENCES_SIZE],
                          char remedy[RU_SENTENCES_SIZE]) {
  if (!suspicion)
    return;
  ru_append_suspicion(suspicion, "fail", seen, RU_SENTENCES_SIZE);
  ru_append(seen, RU_SENTENCES_SIZE, " ");
  ru_append(remedy, RU_SENTENCES_SIZE, "%s", ru_remedy_for_blame(suspicion->blame));
}

static void advise(ru_run *run, cell at, ru_cause cause, char remedy[RU_SENTENCES_SIZE]) {
  ru_remedy_set remedies = ru_session_append_remedies(&run->session, at.memory, at.path, cause,
                                                      remedy, RU_SENTENCES_SIZE);
  ru_tell_listener((ru_event){RU_EVENT_FAILURE, remedies,
                              .is_open_mpi = ru_mpi_is_open_mpi(run->session.in->mpi)});
}

static void raise_broken(ru_run *run, const failures *on_device) {
  bool tried = on_device->count > 0;
  cell at = tried ? on_device->at[0] : (cell){RUNUP_MEMORY_PLAIN, RU_PATH_SELF};
  ru_cause cause = outcome_of(run, at)->cause;
  char seen[RU_SENTENCES_SIZE] = "";
  char remedy[RU_SENTENCES_SIZE] = "";
  name_own_node(suspicion_of(run, at), seen, remedy);
  RU_APPEND(seen, "MPI cannot carry %s%s: ", ru_describe_source(ru_run_source(run, at.memory)).text,
            ru_is_p2p(at.path) ? "" : " in some collective or one-sided calls");
  if (tried)
    append_failure_and_claim(run, at, seen, sizeof seen);
  else
    RU_APPEND(seen, "%s.", describe_claim(run).text);
  if (cause == RU_CAUSE_CPU_TOUCH)
    RU_APPEND(seen, " Such a transfer would crash the job.");
  append_other_failures(run, on_device, seen, sizeof seen);

  advise(run, at, cause, remedy);
  if (!remedy[0])
    RU_FORMAT(remedy, "Use host buffers, and show the output of `runup doctor --deep` to whoever "
                      "looks after this MPI.");
  if (!tried)
    RU_APPEND(remedy, " RUNUP_DEVICE_MPI=require tries all the same.");
  if (ru_is_stageable(run, at.memory, at.path) && !falls_back(run))
    RU_APPEND(remedy, " `runup stage -- PROGRAM` gets round this by copying through the host, "
                      "except in one-sided or partitioned calls.");
  raise_with_programs_remedy(run, RU_DEVICE_MPI_BROKEN, seen, remedy);
  if (suspicion_of(run, at))
    ru_blame_host(run->session.in->findings, RU_DEVICE_MPI_BROKEN);
}

static void raise_host_failure(ru_run *run, cell at) {
  const ru_check_input *in = run->session.in;
  char seen[RU_SENTENCES_SIZE] = "";
  char remedy[RU_SENTENCES_SIZE] = "";
  name_own_node(suspicion_of(run, at), seen, remedy);
  RU_APPEND(seen, "MPI itself is at fault, and not the GPU: ");
  append_failure(run, at, seen, sizeof seen);
  RU_APPEND(seen, ".");
  RU_APPEND(remedy, "%s", remedy[0] ? " " : "");
  ru_append_host_remedies(&run->session.evidence, at.path, outcome_of(run, at)->bytes, remedy,
                          sizeof remedy);
  /* A program cannot fall back on anything if point-to-point fails on host memory. */
  ru_raise(in->findings, RU_HOST_MPI_BROKEN,
           ru_is_p2p(at.path) ? RUNUP_SEVERITY_ERROR : severity_of(run), remedy, "%s", seen);
  if (suspicion_of(run, at))
    ru_blame_host(in->findings, RU_HOST_MPI_BROKEN);
}

static void raise_untested(ru_run *run) {
  const ru_check_results *results = &run->results;
  char seen[RU_SENTENCES_SIZE];
  char remedy[RU_SENTENCES_SIZE] = "";
  RU_FORMAT(seen, "Device buffers were not tried, so they count as not working: %s.",
            results->reason);
  if (results->policies[RUNUP_MEMORY_PLAIN] == RU_TOO_RISKY) {
    if (run->session.evidence.ucx_selected && run->config.likely != RUNUP_CLAIM_YES)
      RU_APPEND(seen, " It sends through a UCX that has no transport for this GPU.");
    advise(run, (cell){RUNUP_MEMORY_PLAIN, RU_PATH_SELF}, RU_CAUSE_NONE, remedy);
  }
  RU_APPEND(remedy,
            "%sRUNUP_DEVICE_MPI=require forces the check, and RUNUP_DEVICE_MPI=assume takes "
            "them to work without it.",
            remedy[0] ? " " : "");
  if (results->policies[results->program_memory] == RU_NOT_ALLOCATED) {
    if (!run->allocation_error[0])
      return; /* the rank that it happened to will say so */
    RU_APPEND(seen, " The cause: %s.", run->allocation_error);
    RU_FORMAT(remedy, "Leave some device memory free, or set RUNUP_DEVICE_MPI=assume or off.");
  }
  raise_with_programs_remedy(run, RU_DEVICE_MPI_UNTESTED, seen, remedy);
}

static void note_surprising_success(ru_run *run) {
  ru_findings *findings = run->session.in->findings;
  ru_text claim = describe_claim(run);
  if (run->results.policies[run->results.program_memory] == RU_TRY_MAY_BE_SLOW)
    ru_raise(findings, RU_DEVICE_MPI_SLOW, RUNUP_SEVERITY_NOTE,
             "`runup doctor --deep` compares direct and staged transfers.",
             "Device buffers work, but may be slow: %s, and the CPU can reach this memory, so MPI "
             "may be copying it with the CPU.",
             claim.text);
  else if (run->config.claim == RUNUP_CLAIM_NO)
    ru_raise(findings, RU_DEVICE_MPI_UNCLAIMED, RUNUP_SEVERITY_NOTE,
             "If the program asks MPI whether it is GPU-aware, let it call runup_has() instead.",
             "Device buffers work, although %s.", claim.text);
}

/* Such a setting may be there for a reason, so a job that has asked for no report hears nothing. */
static void note_slow_path_on_node(ru_run *run) {
  const ru_check_input *in = run->session.in;
  ru_evidence own = run->session.evidence;
  own.env = ru_environ();
  own.peers_hidden = in->peers_hidden;
  ru_text cause;
  ru_text remedy;
  if (in->settings->options.report >= RUNUP_REPORT_SUMMARY && in->has_peer_gpu &&
      ru_find_peer_copies_off(&own, &cause, &remedy))
    ru_raise(in->findings, RU_PEER_COPIES_OFF, RUNUP_SEVERITY_NOTE, ru_trim(remedy.text).start,
             "Device messages work, but within a node they are likely to go through the host, and "
             "not straight between the GPUs.%s",
             cause.text);
}

/* Why calls are staged although no transfer has failed. */
static void explain_untried(ru_run *run, char seen[RU_SENTENCES_SIZE],
                            char remedy[RU_SENTENCES_SIZE]) {
  const size_t capacity = RU_SENTENCES_SIZE;
  const ru_check_results *results = &run->results;
  if (results->verdict != RUNUP_WORKS) {
    ru_append(seen, capacity, "They were not tried: %s.", results->reason);
    if (results->policies[results->program_memory] != RU_NOT_ALLOCATED)
      ru_session_append_remedies(&run->session, RUNUP_MEMORY_PLAIN, RU_PATH_SELF, RU_CAUSE_NONE,
                                 remedy, capacity);
  } else if (run->session.in->settings->hook_is_off) {
    ru_append(seen, capacity, "`runup stage` or RUNUP_HOOK=off asks for that.");
    ru_append(remedy, capacity,
              "This MPI carries device messages itself, so try the program without staging.");
    return;
  } else if (!results->staging.direct[RU_PLAIN_MEMORY]) {
    ru_append(seen, capacity, "The check covered only some ranks, and sent nothing to the others.");
  } else if (run->session.in->settings->check_ops_from_environment) {
    ru_append(seen, capacity, "RUNUP_CHECK_OPS leaves them out of the check.");
    ru_append(remedy, capacity, "Unset it, or name all that are to be tried.");
    return;
  } else {
    ru_append(seen, capacity, "They were not tried, since a failure could crash the job.");
    ru_append(
        remedy, capacity,
        "RUNUP_CHECK_OPS=collectives,nonblocking-collectives tries the common ones all the same.");
  }
  ru_append(remedy, capacity, "%sRUNUP_DEVICE_MPI=assume stages nothing.", remedy[0] ? " " : "");
}

static void note_staging(ru_run *run, const failures *staged) {
  static const char *const kind_names[] = {
      [RU_POOL_MEMORY] = "pool", [RU_MANAGED_MEMORY] = "managed", [RU_MAPPED_MEMORY] = "mapped"};
  char seen[RU_SENTENCES_SIZE] = RU_STAGED_IN;
  char remedy[RU_SENTENCES_SIZE] = "";
  bool stages_calls = ru_append_staged_calls(run->results.staging, seen, sizeof seen);
  cell at = staged->count > 0 ? staged->at[0] : (cell){RUNUP_MEMORY_PLAIN, 0};
  bool has_failed = staged->count > 0;
  while (!has_failed && ++at.path < RU_ALL_PATH_COUNT)
    has_failed = run->for_staging[at.path].verdict == RUNUP_BROKEN;
  if (has_failed && run->kinds[at.memory] != RU_PLAIN_MEMORY)
    RU_APPEND(seen, "%s with %s memory", stages_calls ? ", and any call" : "calls",
              kind_names[run->kinds[at.memory]]);
  else if (!stages_calls)
    return;
  RU_APPEND(seen, ". ");
  if (has_failed) {
    RU_APPEND(seen, "With %s, ", ru_describe_source(ru_run_source(run, at.memory)).text);
    append_failure_and_claim(run, at, seen, sizeof seen);
    run->session.evidence.stages = true;
    ru_session_append_remedies(&run->session, at.memory, at.path, outcome_of(run, at)->cause,
                               remedy, sizeof remedy);
  } else {
    explain_untried(run, seen, remedy);
  }
  ru_raise(run->session.in->findings, RU_DEVICE_MPI_STAGED, RUNUP_SEVERITY_NOTE,
           remedy[0]
               ? remedy
               : "Only an MPI that carries device buffers in these calls can spare the copies.",
           "%s", seen);
}

void ru_conclude_check(ru_run *run) {
  failures all = {0};
  list_failures(run, true, &all);
  list_failures(run, false, &all);
  write_verdict(run, &all);
  run->results.staging = ru_plan_staging(run);
  failures on_host = {0};
  failures on_device = {0};
  failures staged = {0};
  for (int i = 0; i < all.count; i++) {
    failures *list = is_staged(run, all.at[i]) ? &staged : &on_device;
    if (outcome_of(run, all.at[i])->host_fails_too)
      list = &on_host;
    list->at[list->count++] = all.at[i];
  }
  bool is_rescued = is_staged(run, (cell){run->results.program_memory, RU_PATH_SELF});
  if (run->config.staging_ops && !(on_host.count > 0 && ru_is_p2p(on_host.at[0].path)))
    note_staging(run, &staged);
  /* A verdict with no transfer is raised by all ranks. */
  runup_verdict verdict = run->results.verdict;
  if (on_host.count > 0 && is_raised_here(run, on_host.at[0]))
    raise_host_failure(run, on_host.at[0]);
  if (on_device.count > 0 ? is_raised_here(run, on_device.at[0])
                          : verdict == RUNUP_BROKEN && all.count == 0 && !is_rescued)
    raise_broken(run, &on_device);
  if (verdict == RUNUP_UNTESTED && !is_rescued)
    raise_untested(run);
  if (verdict == RUNUP_WORKS) {
    note_surprising_success(run);
    note_slow_path_on_node(run);
  }
}
