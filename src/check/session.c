#include "check/session.h"

#include "check/guard.h"
#include "check/routes.h"
#include "report/log.h"
#include "util/agree.h"

#include <stdlib.h>

static void guard_between_transfers(const ru_job *job) {
  char message[RU_MESSAGE_SIZE];
  ru_last_words(job, RU_DEVICE_MPI_CRASH,
                "The process crashed between two transfers, in an allocator or the GPU runtime.",
                "RUNUP_DEVICE_MPI=off skips the check, and answers no.", message);
  ru_crash_guard_say(message);
}

bool ru_session_begin(ru_session *session, ru_job *job, size_t scratch_bytes) {
  *session = (ru_session){.job = job, .evidence = ru_gather_evidence(&job->mpi)};
  session->evidence.thread_level = job->thread_level;
  session->evidence.peers_hidden = job->binding.peers_hidden;
  session->keeps_memory = ru_route_exists(&job->node, RUNUP_ROUTE_ON_NODE) &&
                          ru_mpi_reuses_stale_ipc_handles(&job->mpi);
  session->scratch = scratch_bytes > 0 ? malloc(scratch_bytes) : NULL;
  ru_crash_guard_begin();
  guard_between_transfers(job);
  return (session->scratch || scratch_bytes == 0) && ru_watchdog_start();
}

void ru_session_end(ru_session *session) {
  ru_watchdog_stop();
  ru_crash_guard_end();
  ru_comm_free(&session->bounded_group);
  free(session->scratch);
}

void ru_session_append_remedies(ru_session *session, runup_memory memory, int path, ru_cause cause,
                                char *text, size_t capacity) {
  bool about_plain = memory == RUNUP_MEMORY_PLAIN && path < RU_P2P_PATHS;
  ru_failure failure = {memory, path, cause, session->some_works,
                        !about_plain && session->job->answers.plain_is_usable};
  session->evidence.env = ru_environ();
  ru_append_remedies(&session->evidence, &failure, text, capacity);
}

void ru_describe_source(ru_source source, char *text, size_t capacity) {
  if (source.on_host)
    ru_format(text, capacity, "host buffers");
  else if (source.memory == RUNUP_MEMORY_PLAIN)
    ru_format(text, capacity, "device buffers");
  else if (source.memory == RUNUP_MEMORY_PROGRAM)
    ru_format(text, capacity, "device buffers from %s", source.allocator->name);
  else
    ru_format(text, capacity, "%s device buffers", ru_memory_name(source.memory));
}

static void describe_transfer(ru_source source, int path, size_t bytes, char *text,
                              size_t capacity) {
  ru_describe_source(source, text, capacity);
  ru_append(text, capacity, ", %s, %s", ru_path_name(path), ru_size_to_text(bytes).text);
}

/* In timeouts. The first lets the rank that is stuck speak first; the second leaves room for a slow
 * allocator, yet ends a job whose launcher keeps it going after a rank has died. */
enum { AFTER_TRANSFER = 2, AFTER_ALLOCATION = 10 };

static void await_others(const ru_job *job, int timeouts) {
  char message[RU_MESSAGE_SIZE];
  ru_last_words(
      job, RU_DEVICE_MPI_HANG,
      "Another rank never came back from a transfer or an allocation. The job is being ended.",
      "Look for that rank's message. RUNUP_DEVICE_MPI=off skips the check, and answers "
      "no.",
      message);
  ru_watchdog_arm(timeouts * (job->settings.options.timeout + 1), message);
}

void ru_session_announce(ru_session *session, ru_source source, int path, size_t bytes) {
  ru_job *job = session->job;
  if (job->settings.options.trace != RUNUP_TRACE_ON)
    return;
  char transfer[160];
  describe_transfer(source, path, bytes, transfer, sizeof transfer);
  /* An abort inside MPI passes every guard, so a known cause of one is named beforehand. */
  char warning[RU_SENTENCES_SIZE] = "";
  if (!source.on_host && path == RUNUP_ROUTE_ON_NODE && session->evidence.peers_hidden &&
      job->answers.outcomes[source.memory][path].verdict == RUNUP_UNTESTED)
    ru_session_append_remedies(session, source.memory, path, RU_CAUSE_CRASH, warning,
                               sizeof warning);
  /* Only once all have come through the last transfer is this one the next to fail. */
  await_others(job, AFTER_TRANSFER);
  ru_barrier(job->group);
  ru_trace(job, "trying %s%s%s", transfer, warning[0] ? ". If MPI aborts on this route: " : "",
           warning);
  ru_barrier(job->group);
}

static const char *setting_that_skips(const ru_session *session, ru_source source, int path) {
  if (path >= RU_P2P_PATHS)
    return "RUNUP_CHECK_OPS=p2p leaves this operation out of the check.";
  if (source.memory == RUNUP_MEMORY_POOL && session->pool_is_extra)
    return "RUNUP_CHECK_POOL=off leaves pool memory out of the check.";
  return "RUNUP_DEVICE_MPI=off skips the check, and answers no.";
}

static void write_way_past(ru_session *session, ru_source source, int path, ru_cause cause,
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
  if (!source.on_host && session->job->settings.remedy[0])
    ru_append(remedy, capacity, " The program says: %s", session->job->settings.remedy);
  if (cause == RU_CAUSE_HANG)
    ru_append(remedy, capacity, " If the machine is only slow, raise RUNUP_TIMEOUT.");
}

void ru_session_guard(ru_session *session, ru_source source, int path, ru_link link, size_t bytes) {
  const ru_job *job = session->job;
  char transfer[224];
  describe_transfer(source, path, bytes, transfer, sizeof transfer);
  if (path < RU_P2P_PATHS)
    RU_APPEND(transfer, ", rank %d to rank %d and from rank %d", link.group.rank, link.to,
              link.from);
  char seen[RU_SENTENCES_SIZE];
  char remedy[RU_SENTENCES_SIZE];
  char message[RU_MESSAGE_SIZE];

  RU_FORMAT(seen, "%s %s crashed or quit in a transfer (%s).", job->mpi.name, job->mpi.version,
            transfer);
  write_way_past(session, source, path, RU_CAUSE_CRASH, remedy, sizeof remedy);
  ru_last_words(job, RU_DEVICE_MPI_CRASH, seen, remedy, message);
  ru_crash_guard_say(message);

  double timeout = job->settings.options.timeout;
  RU_FORMAT(seen, "%s %s did not finish a transfer in %g s (%s). The job is being ended.",
            job->mpi.name, job->mpi.version, timeout, transfer);
  write_way_past(session, source, path, RU_CAUSE_HANG, remedy, sizeof remedy);
  ru_last_words(job, RU_DEVICE_MPI_HANG, seen, remedy, message);
  ru_watchdog_arm(timeout, message);
}

ru_outcome ru_session_agree(ru_session *session, ru_outcome own) {
  const ru_job *job = session->job;
  await_others(job, AFTER_TRANSFER);
  ru_comm_reduce(job->group, &own, sizeof own, ru_merge_outcomes);
  ru_watchdog_disarm();
  guard_between_transfers(job);
  return own;
}

int ru_session_meet(ru_session *session, int value) {
  await_others(session->job, AFTER_ALLOCATION);
  int largest = ru_largest(session->job->group, value);
  ru_watchdog_disarm();
  return largest;
}
