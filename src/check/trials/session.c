#include "check/trials/session.h"

#include "check/trials/routes.h"
#include "findings/log.h"
#include "guard/crash_guard.h"
#include "guard/watchdog.h"

#define SKIP_THE_CHECK                                                                             \
  "RUNUP_DEVICE_MPI=off skips the check; the program must then use host buffers."

static ru_long_text fatal(const ru_session *session, ru_finding_id id, const char *seen,
                          const char *remedy) {
  return ru_fatal_message(session->in->findings, session->in->job.rank, id, seen, remedy);
}

void ru_session_begin(ru_session *session, const ru_check_input *in,
                      const ru_check_results *results) {
  *session = (ru_session){.in = in, .results = results, .evidence = ru_gather_evidence(in->mpi)};
  session->evidence.thread_level = in->thread_level;
  session->evidence.peers_hidden = in->peers_hidden;
  session->keeps_memory =
      ru_route_exists(in->node, RUNUP_ROUTE_ON_NODE) && ru_mpi_reuses_stale_ipc_handles(in->mpi);
  ru_crash_guard_begin();
  ru_crash_guard_set_message(
      fatal(session, RU_DEVICE_MPI_CRASH,
            "The process crashed between two transfers, in an allocator or the GPU runtime.",
            SKIP_THE_CHECK)
          .text);
}

void ru_session_end(ru_session *session) {
  ru_watchdog_disarm();
  ru_crash_guard_end();
  for (int i = 0; i < RU_COUNT(session->groups); i++)
    ru_comm_free(&session->groups[i]);
}

ru_remedy_set ru_session_append_remedies(ru_session *session, runup_memory memory, int path,
                                         ru_cause cause, char *text, size_t capacity) {
  if (ru_is_mixed_pair(path)) /* what mends a route may mend these messages on it */
    path = (int)ru_paths[path].route;
  bool about_plain = memory == RUNUP_MEMORY_PLAIN && ru_is_p2p(path);
  ru_failure failure = {memory, path, cause, session->some_works,
                        !about_plain && session->results->plain_is_usable};
  session->evidence.env = ru_environ();
  return ru_append_remedies(&session->evidence, &failure, text, capacity);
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

/* A rank that waits for the others cannot tell a slow one from a dead one. The long deadline allows
 * for a slow GPU or allocator, but still ends a job that its launcher keeps going after a death. */
void ru_session_allow_slow_peers(const ru_session *session) {
  enum { TIMEOUTS = 10 };
  ru_watchdog_arm(
      TIMEOUTS * (session->in->settings->options.timeout + 1),
      fatal(session, RU_DEVICE_MPI_HANG,
            "Another rank never came back from a transfer, its GPU runtime or an allocator. The "
            "job is being ended.",
            "Look for that rank's message. " SKIP_THE_CHECK)
          .text);
}

void ru_append_way_past_mixed_pairs(char *text, size_t capacity) {
  ru_append(text, capacity, "%sKeep both ends of each message in one kind of memory.",
            text[0] ? " " : "");
  if (RUNUP_HAVE_STAGING) /* under the check, staging sends device messages direct if those pass */
    ru_append(text, capacity,
              " Or start every rank with `runup stage -- PROGRAM`; `runup exec --staging` helps "
              "only with RUNUP_DEVICE_MPI=off.");
}

void ru_session_announce(ru_session *session, ru_source source, int path, size_t bytes) {
  const ru_check_input *in = session->in;
  if (in->settings->options.trace != RUNUP_TRACE_ON)
    return;
  char remedies[RU_SENTENCES_SIZE] = "";
  ru_event event = {source.on_host ? RU_EVENT_HOST_TRANSFER : RU_EVENT_DEVICE_TRANSFER,
                    .is_open_mpi = ru_mpi_is_open_mpi(in->mpi)};
  if (!source.on_host)
    event.remedies = ru_session_append_remedies(session, source.memory, path, RU_CAUSE_NONE,
                                                remedies, sizeof remedies);
  if (ru_is_mixed_pair(path)) {
    ru_append_way_past_mixed_pairs(remedies, sizeof remedies);
    event.advice = remedies;
  }
  /* No guard sees MPI_Abort, so a known cause of one is named beforehand. */
  bool warns = remedies[0] && path == RU_PATH_ON_NODE && session->evidence.peers_hidden &&
               session->results->outcomes[source.memory][path].verdict == RUNUP_UNTESTED;
  /* These two reductions are barriers: the line is printed after every rank has finished the last
   * transfer, and before any rank begins this one. */
  ru_session_allow_slow_peers(session);
  ru_all(in->gpu_ranks, true);
  ru_trace(&in->settings->options, in->gpu_ranks.rank, event, "trying %s, %s, %s%s%s",
           ru_describe_source(source).text, ru_paths[path].name, ru_size_to_text(bytes).text,
           warns ? ". If MPI aborts on this route: " : "", warns ? remedies : "");
  ru_all(in->gpu_ranks, true);
}

static const char *setting_that_skips(const ru_session *session, ru_source source, int path) {
  if (!ru_is_p2p(path))
    return "RUNUP_CHECK_OPS=p2p leaves this operation out of the check.";
  if (source.memory == RUNUP_MEMORY_POOL && session->pool_is_extra)
    return "RUNUP_CHECK_POOL=off leaves pool memory out of the check.";
  return SKIP_THE_CHECK;
}

static void write_remedy(ru_session *session, ru_source source, int path, size_t bytes,
                         char remedy[RU_SENTENCES_SIZE]) {
  const size_t capacity = RU_SENTENCES_SIZE;
  const size_t room = capacity - 250; /* the rest is for the ways to avoid the transfer */
  remedy[0] = '\0';
  if (source.on_host)
    ru_append_host_remedies(&session->evidence, path, bytes, remedy, room);
  else
    ru_session_append_remedies(session, source.memory, path, RU_CAUSE_NONE, remedy, room);
  if (ru_is_mixed_pair(path))
    ru_append_way_past_mixed_pairs(remedy, capacity);
  ru_append(remedy, capacity, "%s%s", remedy[0] ? " " : "",
            setting_that_skips(session, source, path));
  if (!source.on_host && RUNUP_HAVE_STAGING && ru_paths[path].ops != RUNUP_OPS_ONE_SIDED &&
      !ru_is_mixed_pair(path))
    ru_append(
        remedy, capacity,
        " `runup stage` tries nothing, and copies messages and collectives through the host.");
  if (!source.on_host && session->in->settings->remedy[0])
    ru_append(remedy, capacity, " The program says: %s", session->in->settings->remedy);
}

/* A rank of a ring waits for only half the timeout, and then sends all the same. Its other peer has
 * been told that it is ready, and would take a longer delay for a hang. */
static bool await_peers(const ru_session *session, int path, ru_link link) {
  if (ru_paths[path].route == RUNUP_ROUTE_SELF)
    return true;
  ru_session_allow_slow_peers(session);
  if (ru_has_peers(path))
    return ru_comm_await_peers(link, session->in->settings->options.timeout / 2);
  return ru_all(link.comm, true);
}

/* These two are functions so that their long messages can share one place on the stack. */
static void explain_crash(const ru_session *session, ru_finding_id id, const char *seen,
                          const char *remedy) {
  ru_long_text message = fatal(session, id, seen, remedy);
  ru_crash_guard_set_mpi_message(message.text);
}

static void explain_hang(const ru_session *session, ru_finding_id id, const char *seen,
                         const char *remedy) {
  ru_long_text message = fatal(session, id, seen, remedy);
  ru_watchdog_arm(session->in->settings->options.timeout, message.text);
}

void ru_session_guard(ru_session *session, const ru_block *block, int path, ru_link link,
                      size_t bytes) {
  const ru_check_input *in = session->in;
  ru_source source = block->source;
  bool peers_are_ready = source.on_host || await_peers(session, path, link);
  ru_text transfer = ru_describe_transfer(path, bytes, link.comm.rank, link.to);
  if ((ru_is_p2p(path) && path != RU_PATH_SELF) || ru_is_mixed_pair(path))
    RU_APPEND(transfer.text, ", while it received one from rank %d", link.from);
  const char *blame = source.on_host ? " MPI itself is at fault, and not the GPU." : "";
  char seen[RU_SENTENCES_SIZE];
  char remedy[RU_SENTENCES_SIZE];

  RU_FORMAT(seen, "%s %s crashed or quit on %s, in %s.%s", in->mpi->name, in->mpi->version,
            ru_describe_source(source).text, transfer.text, blame);
  write_remedy(session, source, path, bytes, remedy);
  explain_crash(session, source.on_host ? RU_HOST_MPI_BROKEN : RU_DEVICE_MPI_CRASH, seen, remedy);
  ru_crash_guard_cover(block->allocation, block->bytes);
  if (!peers_are_ready)
    return;

  double timeout = in->settings->options.timeout;
  RU_FORMAT(seen, "%s %s has been stuck for %g s on %s, in %s.%s The job is being ended.",
            in->mpi->name, in->mpi->version, timeout, ru_describe_source(source).text,
            transfer.text, blame);
  RU_APPEND(remedy, " If the machine is only slow, raise RUNUP_TIMEOUT.");
  explain_hang(session, source.on_host ? RU_HOST_MPI_BROKEN : RU_DEVICE_MPI_HANG, seen, remedy);
}

ru_outcome ru_session_agree(ru_session *session, ru_outcome own) {
  ru_session_allow_slow_peers(session);
  ru_comm_merge(session->in->gpu_ranks, &own, sizeof own, ru_merge_outcomes);
  ru_watchdog_disarm();
  ru_crash_guard_set_mpi_message("");
  ru_crash_guard_cover(NULL, 0);
  return own;
}

int ru_session_max(ru_session *session, int value) {
  ru_session_allow_slow_peers(session);
  int largest = ru_largest(session->in->gpu_ranks, value);
  ru_watchdog_disarm();
  return largest;
}
