/* Messages between one rank's host memory and another's device memory. No decoy can protect these
 * trials, so only doctor makes them. */
#include "check/check.h"

#include "check/trials/trial.h"
#include "findings/log.h"

static bool is_due(const ru_check_results *results, int path) {
  return ru_is_mixed_pair(path) &&
         results->outcomes[RUNUP_MEMORY_PLAIN][ru_paths[path].route].verdict == RUNUP_WORKS;
}

static ru_outcome try_path(ru_session *session, ru_block device, const ru_block *host, int path) {
  *(ru_paths[path].operation == RU_OP_TO_HOST ? &device.receive : &device.send) = host->receive;
  ru_outcome outcome = ru_try_shapes(session, &device, path, ru_smallest_shapes);
  return outcome.verdict == RUNUP_WORKS ? ru_try_shapes(session, &device, path, ru_larger_shapes)
                                        : outcome;
}

static void raise_failure(ru_session *session, int path, const ru_outcome *outcome) {
  char remedy[RU_SENTENCES_SIZE] = "";
  ru_remedy_set remedies = ru_session_append_remedies(session, RUNUP_MEMORY_PLAIN, path,
                                                      outcome->cause, remedy, sizeof remedy);
  ru_tell_listener(
      (ru_event){RU_EVENT_FAILURE, remedies, .is_open_mpi = ru_mpi_is_open_mpi(session->in->mpi)});
  ru_append_way_past_mixed_pairs(remedy, sizeof remedy);
  ru_raise(session->in->findings, RU_DEVICE_MPI_MIXED, RUNUP_SEVERITY_WARNING, remedy,
           "Messages between devices work, but %s, in %s.", ru_describe_cause(outcome).text,
           ru_describe_transfer(path, outcome->bytes, outcome->peer, outcome->rank).text);
}

/* It stops at the first failure, since all have the same way past. */
static runup_verdict try_paths(const ru_check_input *in, const ru_check_results *results) {
  ru_session session;
  ru_block host;
  ru_block device = {0};
  ru_device_error error = {0};
  ru_session_begin(&session, in, results);
  ru_source source = {.memory = RUNUP_MEMORY_PLAIN, .keep = session.keeps_memory};
  bool ready = ru_block_allocate(&host, (ru_source){.on_host = true}, RU_BLOCK_BYTES, &error) &&
               ru_block_allocate(&device, source, RU_BLOCK_BYTES, &error);
  ready = ru_session_max(&session, !ready) == 0 && ready;
  session.scratch = host.send;
  session.salt = UINT32_MAX / 2; /* far from the check's, whose bytes MPI may still hold */
  session.some_works = true;
  ru_outcome outcome = {0};
  for (int path = 0; path < RU_ALL_PATH_COUNT && outcome.verdict != RUNUP_BROKEN; path++) {
    if (!ready || !is_due(results, path) || ru_comm_failure(in->job))
      continue;
    outcome = try_path(&session, device, &host, path);
    if (session.latest.failed)
      raise_failure(&session, path, &outcome);
  }
  ru_block_release(&device);
  ru_block_release(&host);
  ru_session_end(&session);
  return outcome.verdict;
}

void ru_check_mixed_pairs(const ru_check_input *in, ru_check_results *results) {
  const ru_settings *settings = in->settings;
  bool is_left_out =
      settings->check_ops_from_environment && settings->options.check_ops == RUNUP_OPS_P2P;
  runup_verdict verdict = RUNUP_UNTESTED;
  if (results->verdict != RUNUP_WORKS)
    return;
  if (in->device >= 0 && ru_all(in->gpu_ranks, !is_left_out))
    verdict = try_paths(in, results);
  ru_tell_host_ranks(in, &verdict, sizeof verdict);
  if (verdict != RUNUP_UNTESTED)
    RU_APPEND(results->reason, "; %s between host and device memory",
              verdict == RUNUP_WORKS ? "also" : "but not");
}
