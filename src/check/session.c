#include "check/session.h"

#include "check/routes.h"
#include "findings/log.h"
#include "guard/guard.h"

#include <stdlib.h>

#define SKIP_THE_CHECK "RUNUP_DEVICE_MPI=off skips the check, and answers no."

static void on_crash(const ru_check_input *in, const char *seen, const char *remedy) {
  ru_crash_guard_set_message(
      ru_fatal_message(in->findings, in->job.rank, RU_DEVICE_MPI_CRASH, seen, remedy).text);
}

static void on_hang(const ru_check_input *in, double seconds, const char *seen,
                    const char *remedy) {
  ru_watchdog_arm(
      seconds, ru_fatal_message(in->findings, in->job.rank, RU_DEVICE_MPI_HANG, seen, remedy).text);
}

static void guard_between_transfers(const ru_check_input *in) {
  on_crash(in, "The process crashed between two transfers, in an allocator or the GPU runtime.",
           SKIP_THE_CHECK);
}

bool ru_session_begin(ru_session *session, const ru_check_input *in,
                      const ru_check_results *results, size_t scratch_bytes) {
  *session = (ru_session){.in = in, .results = results, .evidence = ru_gather_evidence(in->mpi)};
  session->evidence.thread_level = in->thread_level;
  session->evidence.peers_hidden = in->peers_hidden;
  session->keeps_memory =
      ru_route_exists(in->node, RUNUP_ROUTE_ON_NODE) && ru_mpi_reuses_stale_ipc_handles(in->mpi);
  session->scratch = scratch_bytes > 0 ? malloc(scratch_bytes) : NULL;
  ru_crash_guard_begin();
  guard_between_transfers(in);
  return (session->scratch || scratch_bytes == 0) && ru_watchdog_start();
}

void ru_session_end(ru_session *session) {
  ru_watchdog_stop();
  ru_crash_guard_end();
  ru_comm_free(&session->bounded_comm);
  free(session->scratch);
}

void ru_session_append_remedies(ru_session *session, runup_memory memory, int path, ru_cause cause,
                                char *text, size_t capacity) {
  bool about_plain = memory == RUNUP_MEMORY_PLAIN && ru_is_p2p(path);
  ru_failure failure = {memory, path, cause, session->some_works,
                        !about_plain && session->results->plain_is_usable};
  session->evidence.env = ru_environ();
  ru_append_remedies(&session->evidence, &failure, text, capacity);
}

ru_text ru_describe_source(ru_source source) {
  ru_text name = {"device buffers"};
  if (source.on_host)
    RU_FORMAT(name.text, "host buffers");
  else if (source.memory == RUNUP_MEMORY_PROGRAM)
    RU_APPEND(name.text, " from %s", source.allocator->name);
  else if (source.memory != RUNUP_MEMORY_PLAIN)
    RU_FORMAT(name.text, "%s device buffers", ru_memory_names[source.memory]);
  return name;
}

static ru_text describe_transfer(ru_source source, int path, size_t bytes) {
  ru_text transfer = ru_describe_source(source);
  RU_APPEND(transfer.text, ", %s, %s", ru_paths[path].name, ru_size_to_text(bytes).text);
  return transfer;
}

/* How long a rank waits for the others, in multiples of RUNUP_TIMEOUT. The first is long enough for
 * a rank that is stuck to print its own message. The second allows for a slow allocator, but still
 * ends a job that its launcher keeps going after a rank has died. */
enum { AFTER_TRANSFER = 2, AFTER_ALLOCATION = 10 };

static void arm_while_waiting(const ru_check_input *in, int timeouts) {
  on_hang(in, timeouts * (in->settings->options.timeout + 1),
          "Another rank never came back from a transfer or an allocation. The job is being ended.",
          "Look for that rank's message. " SKIP_THE_CHECK);
}

void ru_session_announce(ru_session *session, ru_source source, int path, size_t bytes) {
  const ru_check_input *in = session->in;
  if (in->settings->options.trace != RUNUP_TRACE_ON)
    return;
  /* No guard sees MPI_Abort, so a known cause of one is named beforehand. */
  char warning[RU_SENTENCES_SIZE] = "";
  if (!source.on_host && path == RU_PATH_ON_NODE && session->evidence.peers_hidden &&
      session->results->outcomes[source.memory][path].verdict == RUNUP_UNTESTED)
    ru_session_append_remedies(session, source.memory, path, RU_CAUSE_CRASH, warning,
                               sizeof warning);
  /* These two reductions are barriers: the line is printed after every rank has finished the last
   * transfer, and before any rank begins this one. */
  arm_while_waiting(in, AFTER_TRANSFER);
  ru_all(in->job, true);
  ru_trace(&in->settings->options, in->job.rank, "trying %s%s%s",
           describe_transfer(source, path, bytes).text,
           warning[0] ? ". If MPI aborts on this route: " : "", warning);
  ru_all(in->job, true);
}

static const char *setting_that_skips(const ru_session *session, ru_source source, int path) {
  if (!ru_is_p2p(path))
    return "RUNUP_CHECK_OPS=p2p leaves this operation out of the check.";
  if (source.memory == RUNUP_MEMORY_POOL && session->pool_is_extra)
    return "RUNUP_CHECK_POOL=off leaves pool memory out of the check.";
  return SKIP_THE_CHECK;
}

static void write_remedy(ru_session *session, ru_source source, int path, ru_cause cause,
                         char *remedy, size_t capacity) {
  remedy[0] = '\0';
  if (source.on_host)
    ru_format(remedy, capacity,
              "MPI itself is at fault, since no GPU memory was involved: check it with a plain "
              "MPI program.");
  else
    ru_session_append_remedies(session, source.memory, path, cause, remedy, capacity - 160);
  ru_append(remedy, capacity, "%s%s", remedy[0] ? " " : "",
            setting_that_skips(session, source, path));
  if (!source.on_host && session->in->settings->remedy[0])
    ru_append(remedy, capacity, " The program says: %s", session->in->settings->remedy);
  if (cause == RU_CAUSE_HANG)
    ru_append(remedy, capacity, " If the machine is only slow, raise RUNUP_TIMEOUT.");
}

void ru_session_guard(ru_session *session, ru_source source, int path, ru_link link, size_t bytes) {
  const ru_check_input *in = session->in;
  ru_text transfer = describe_transfer(source, path, bytes);
  if (ru_is_p2p(path))
    RU_APPEND(transfer.text, ", rank %d to rank %d and from rank %d", link.comm.rank, link.to,
              link.from);
  char seen[RU_SENTENCES_SIZE];
  char remedy[RU_SENTENCES_SIZE];

  RU_FORMAT(seen, "%s %s crashed or quit in a transfer (%s).", in->mpi->name, in->mpi->version,
            transfer.text);
  write_remedy(session, source, path, RU_CAUSE_CRASH, remedy, sizeof remedy);
  on_crash(in, seen, remedy);

  double timeout = in->settings->options.timeout;
  RU_FORMAT(seen, "%s %s did not finish a transfer in %g s (%s). The job is being ended.",
            in->mpi->name, in->mpi->version, timeout, transfer.text);
  write_remedy(session, source, path, RU_CAUSE_HANG, remedy, sizeof remedy);
  on_hang(in, timeout, seen, remedy);
}

ru_outcome ru_session_agree(ru_session *session, ru_outcome own) {
  const ru_check_input *in = session->in;
  arm_while_waiting(in, AFTER_TRANSFER);
  ru_comm_merge(in->job, &own, sizeof own, ru_merge_outcomes);
  ru_watchdog_disarm();
  guard_between_transfers(in);
  return own;
}

int ru_session_max(ru_session *session, int value) {
  arm_while_waiting(session->in, AFTER_ALLOCATION);
  int largest = ru_largest(session->in->job, value);
  ru_watchdog_disarm();
  return largest;
}
