#include "check/sick_nodes.h"

#include "base/cpus.h"

#include <string.h>

/* ---- From the ranks that had trouble to the nodes at fault ---- */

typedef struct node_report {
  bool bad_from_previous, bad_from_next, is_common;
  char host[RU_HOST_NAME_SIZE];
} node_report;

static bool any_on_node(ru_session *session, bool value) {
  ru_session_allow_slow_peers(session);
  return !ru_all(session->in->node->comm, !value);
}

static bool any_node_passes(ru_session *session, int path, bool node_is_bad) {
  bool took_part = path != RU_PATH_ON_NODE || session->in->node->comm.size > 1;
  return ru_session_max(session, took_part && !node_is_bad) != 0;
}

/* One bad transfer could be the sender's fault or the receiver's. A node whose links with both of
 * its neighbours are bad explains those two links, and any other bad link keeps both its ends. */
static ru_blame blame_in_ring(ru_session *session, bool bad_from_previous, bool bad_from_next,
                              char neighbour[RU_HOST_NAME_SIZE]) {
  const ru_check_input *in = session->in;
  node_report own = {.bad_from_previous = bad_from_previous, .bad_from_next = bad_from_next};
  node_report beside[2];
  ru_host_name(own.host);
  ru_node_tell_neighbours(in->node, in->job, &own, beside, sizeof own);
  bool link_is_bad[2] = {own.bad_from_previous || beside[0].bad_from_next,
                         own.bad_from_next || beside[1].bad_from_previous};
  own.is_common = link_is_bad[0] && link_is_bad[1] && in->node->ring.count > 2;
  ru_node_tell_neighbours(in->node, in->job, &own, beside, sizeof own);
  if (own.is_common)
    return RU_BLAME_BOTH_LINKS;
  for (int side = 0; side < 2; side++)
    if (link_is_bad[side] && !beside[side].is_common) {
      memcpy(neighbour, beside[side].host, RU_HOST_NAME_SIZE);
      return RU_BLAME_ONE_LINK;
    }
  return RU_BLAME_NONE;
}

static void try_reversed(ru_session *session, ru_block *block, int path, const ru_shape *shapes) {
  session->is_reversed = true;
  if (shapes)
    ru_try_shapes(session, block, path, shapes);
  else
    ru_try_burst(session, block->source, path);
  session->is_reversed = false;
}

/* ---- Failures ---- */

void ru_trace_failure(ru_session *session, ru_block *block, int path, const ru_shape *shapes,
                      const ru_outcome *outcome, ru_suspicion *suspicion) {
  if (session->in->node->ring.count < 2 || outcome->verdict != RUNUP_BROKEN)
    return;
  bool has_failed = any_on_node(session, session->latest.failed);
  if (!any_node_passes(session, path, has_failed)) {
    suspicion->is_general = true;
    return;
  }
  ru_blame blame = has_failed ? RU_BLAME_INSIDE : RU_BLAME_NONE;
  char neighbour[RU_HOST_NAME_SIZE] = "";
  if (path == RU_PATH_BETWEEN_NODES) {
    try_reversed(session, block, path, shapes);
    bool fails_reversed = any_on_node(session, session->latest.failed);
    blame = blame_in_ring(session, has_failed, fails_reversed, neighbour);
    suspicion->is_general |= !any_node_passes(session, path, blame == RU_BLAME_BOTH_LINKS);
  }
  suspicion->is_traced = true;
  if (blame > suspicion->blame) {
    suspicion->blame = blame;
    memcpy(suspicion->neighbour, neighbour, sizeof neighbour);
  }
}

/* ---- Slowness ---- */

/* A rank that shares its GPU waits for time slices, but seldom for this long, and not in every
 * transfer. */
static bool is_slow(double seconds, const ru_outcome *outcome) {
  const double always_slow = 0.05;
  const double factor = 10;
  return seconds > always_slow && seconds > factor * outcome->least_seconds;
}

/* Collective. Ranks that take turns on a CPU may wait that long in every transfer, and keep their
 * peers on other nodes waiting too. */
static bool any_ranks_take_turns(ru_session *session) {
  const ru_check_input *in = session->in;
  ru_cpus cpus = {0};
  (void)sched_getaffinity(0, sizeof cpus, cpus.mask);
  ru_session_allow_slow_peers(session);
  ru_comm_reduce(in->node->comm, &cpus, sizeof cpus, RU_OR_BYTES);
  return ru_session_max(session, ru_cpus_count(&cpus) < in->node->comm.size ||
                                     ru_finding_exists(&in->findings->agreed[RU_CORE_SHARED])) != 0;
}

bool ru_trace_slowness(ru_session *session, ru_block *block, int path, const ru_shape *shapes,
                       const ru_outcome *outcome) {
  const ru_check_input *in = session->in;
  if (in->node->ring.count < 2 || outcome->verdict != RUNUP_WORKS ||
      !is_slow(outcome->most_seconds, outcome) ||
      (path != RU_PATH_SELF && any_ranks_take_turns(session)))
    return false;
  /* Only what is slow a second time counts, since a node may have been busy for a moment. */
  const ru_shape again[] = {*shapes, *shapes, *shapes, {0}};
  bool was_slow = is_slow(session->latest.seconds, outcome);
  ru_try_shapes(session, block, path, again);
  bool is_bad = any_on_node(session, was_slow && is_slow(session->latest.seconds, outcome));
  if (!ru_session_max(session, is_bad) || !any_node_passes(session, path, is_bad))
    return false;
  ru_suspicion suspicion = {.blame = is_bad ? RU_BLAME_INSIDE : RU_BLAME_NONE};
  if (path == RU_PATH_BETWEEN_NODES) {
    try_reversed(session, block, path, again);
    bool is_bad_reversed = any_on_node(session, is_slow(session->latest.seconds, outcome));
    suspicion.blame = blame_in_ring(session, is_bad, is_bad_reversed, suspicion.neighbour);
    if (!any_node_passes(session, path, suspicion.blame == RU_BLAME_BOTH_LINKS))
      return false;
  }
  if (suspicion.blame == RU_BLAME_NONE)
    return true;
  char where[RU_SENTENCES_SIZE / 2] = "";
  ru_append_suspicion(&suspicion, "are slow", where, sizeof where);
  ru_raise(in->findings, RU_NODE_SLOW, RUNUP_SEVERITY_WARNING, ru_remedy_for_blame(suspicion.blame),
           "%s With %s they take %.0f ms or more, and the fastest elsewhere take %.2g ms.", where,
           ru_describe_source(block->source).text, 1e3 * outcome->most_seconds,
           1e3 * outcome->least_seconds);
  ru_blame_host(in->findings, RU_NODE_SLOW);
  return true;
}

/* ---- In words ---- */

void ru_append_suspicion(const ru_suspicion *suspicion, const char *trouble, char *text,
                         size_t capacity) {
  char host[RU_HOST_NAME_SIZE];
  ru_host_name(host);
  if (suspicion->blame == RU_BLAME_INSIDE)
    ru_append(text, capacity, "Transfers within %s %s, unlike those within other nodes.", host,
              trouble);
  else if (suspicion->blame == RU_BLAME_BOTH_LINKS)
    ru_append(text, capacity, "Transfers between %s and both of its neighbours %s.", host, trouble);
  else
    ru_append(text, capacity, "Transfers between %s and %s %s, and either node may be the cause.",
              host, suspicion->neighbour, trouble);
}

const char *ru_remedy_for_blame(ru_blame blame) {
  if (blame == RU_BLAME_INSIDE)
    return "Have the node's hardware, drivers and load checked.";
  return blame == RU_BLAME_BOTH_LINKS
             ? "Have the node's network card, cable and driver modules checked."
             : "Have both nodes' network cards checked, and the route between them.";
}
