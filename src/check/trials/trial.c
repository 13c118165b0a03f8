#include "check/trials/trial.h"

#include "check/trials/pattern.h"
#include "check/trials/routes.h"

#include <string.h>

enum { BURST_BLOCKS = 20, BURST_SLICES = RU_MAX_MESSAGES / BURST_BLOCKS, SLICE_BYTES = 1536 };

/* One message: where it lies, and what became of it. */
typedef struct trial {
  ru_session *session;
  const ru_block *block;
  char *region; /* guard bytes, the target, and guard bytes again */
  ru_shape shape;
  ru_pattern expected;
  ru_outcome *outcome;
  int peer;
  double began; /* when it was handed to MPI; 0 if it is not timed */
} trial;

static size_t region_bytes(ru_shape shape) {
  return shape.offset + shape.bytes + RU_GUARD_BYTES_AFTER;
}

static int guard_of(const trial *each) {
  return ru_guard_byte(each->session->in->job.rank);
}

/* The first size that fails is kept, with the clearest cause seen at that size. */
static void note_failure(const trial *each, ru_cause cause, const char *detail) {
  ru_outcome *outcome = each->outcome;
  bool is_news = outcome->verdict != RUNUP_BROKEN ||
                 (outcome->bytes == each->shape.bytes && cause > outcome->cause);
  if (cause == RU_CAUSE_NONE || !is_news)
    return;
  *outcome = (ru_outcome){.verdict = RUNUP_BROKEN,
                          .cause = cause,
                          .rank = each->session->in->job.rank,
                          .peer = each->peer,
                          .bytes = each->shape.bytes,
                          .offset = each->shape.offset};
  RU_FORMAT(outcome->detail, "%s", detail);
}

static bool copy(const trial *each, void *target, const void *source, size_t bytes) {
  ru_device_error error = {0};
  bool copied = target == source || ru_device_copy(target, source, bytes, &error);
  if (!copied)
    note_failure(each, RU_CAUSE_COPY_FAILED, error.text);
  return copied;
}

/* Where the CPU writes or reads the bytes that belong at this address. For a mixed pair, one half
 * of a device block is replaced by host memory. */
static void *host_copy_of(const trial *each, char *address) {
  const ru_block *block = each->block;
  bool is_in_block = (uintptr_t)address - (uintptr_t)block->allocation < block->bytes;
  return is_in_block && !block->source.on_host ? each->session->scratch : address;
}

static bool gets_a_share(ru_operation operation) {
  return operation == RU_OP_REDUCE_SCATTER || operation == RU_OP_REDUCE_SCATTER_BLOCK;
}

static bool is_divided_among_ranks(ru_operation operation) {
  return gets_a_share(operation) || operation == RUNUP_OP_ALLTOALL ||
         operation == RU_OP_ALLTOALL_IN_PLACE || operation == RU_OP_IALLTOALL;
}

/* The source has the same offset in its half of the block as the target has in the other. */
static ru_message prepare(trial *each, uint32_t salt, ru_operation operation, ru_link link) {
  bool in_place = operation == RU_OP_ALLREDUCE_IN_PLACE || operation == RU_OP_ALLTOALL_IN_PLACE;
  char *target = each->region + each->shape.offset;
  char *source = in_place ? target : each->block->send + (target - each->block->receive);
  size_t bytes = each->shape.bytes;
  if (gets_a_share(operation))
    each->shape.bytes /= (size_t)link.comm.size;
  ru_pattern sent = ru_pattern_of_rank(salt, link.comm.rank);
  each->expected = ru_pattern_expected(salt, operation, link, bytes);
  each->peer = link.from;
  memset(host_copy_of(each, each->region), guard_of(each), region_bytes(each->shape));
  copy(each, each->region, host_copy_of(each, each->region), region_bytes(each->shape));
  ru_pattern_fill(&sent, host_copy_of(each, source), bytes);
  copy(each, source, host_copy_of(each, source), bytes);
  return (ru_message){source, target, bytes};
}

static void inspect(void *context) {
  const trial *each = context;
  double *quickest = &each->session->latest.seconds;
  double seconds = ru_now() - each->began;
  if (each->began > 0 && (*quickest == 0 || seconds < *quickest))
    *quickest = seconds;
  unsigned char *region = host_copy_of(each, each->region);
  if (copy(each, region, each->region, region_bytes(each->shape)))
    note_failure(each,
                 ru_pattern_judge(&each->expected, region, each->shape.offset, each->shape.bytes,
                                  guard_of(each)),
                 "");
  if (each->outcome->verdict != RUNUP_BROKEN && each->outcome->bytes < each->shape.bytes)
    each->outcome->bytes = each->shape.bytes;
}

/* Ending a window waits for the peers, which are reading their own bytes back from their GPUs. */
static void inspect_in_window(void *context) {
  ru_session_allow_slow_peers(((const trial *)context)->session);
  inspect(context);
}

static bool link_of(const ru_session *session, int path, int round, ru_link *link) {
  const ru_check_input *in = session->in;
  if (ru_has_peers(path)) {
    bool exists = ru_route_link(in->node, in->job, ru_paths[path].route, round, link);
    if (session->is_reversed)
      *link = (ru_link){link->comm, link->from, link->to};
    return exists;
  }
  ru_comm comm = session->groups[ru_paths[path].is_bounded];
  *link = (ru_link){comm, (comm.rank + 1) % comm.size, (comm.rank + comm.size - 1) % comm.size};
  return round == 0;
}

/* False if MPI has returned an error. */
static bool transfer(ru_session *session, ru_block *block, int path, ru_shape shape, ru_link link,
                     ru_outcome *outcome) {
  ru_operation operation = ru_paths[path].operation;
  if (is_divided_among_ranks(operation))
    shape.bytes -= shape.bytes % (sizeof(uint32_t) * (size_t)link.comm.size);
  trial each = {session, block, block->receive, shape, .outcome = outcome};
  char error[RU_COMM_ERROR_SIZE];
  ru_message message = prepare(&each, session->salt, operation, link);
  ru_session_guard(session, block, path, link, shape.bytes);
  bool has_window = ru_paths[path].ops == RUNUP_OPS_ONE_SIDED && !block->source.on_host;
  each.began = ru_now();
  bool succeeded = ru_comm_transfer(operation, link, message,
                                    has_window ? inspect_in_window : inspect, &each, error);
  if (!succeeded)
    note_failure(&each, RU_CAUSE_MPI_ERROR, error);
  if (ru_decoy_was_touched(&block->decoy))
    note_failure(&each, RU_CAUSE_CPU_TOUCH, "");
  return succeeded;
}

/* Collective. A call that has failed on only some ranks may have left messages in its communicator.
 * So that is neither used again nor freed, which would let a later one receive them. */
static bool group_can_go_on(ru_session *session, ru_comm *group, bool succeeded) {
  if (!ru_session_max(session, !succeeded))
    return true;
  if (ru_session_max(session, succeeded))
    *group = (ru_comm){0};
  return false;
}

ru_outcome ru_try_shapes(ru_session *session, ru_block *block, int path, const ru_shape *shapes) {
  ru_outcome outcome = {.verdict = RUNUP_WORKS};
  session->latest.seconds = 0;
  bool is_bounded = ru_paths[path].is_bounded;
  ru_comm *group = ru_has_peers(path) ? NULL : &session->groups[is_bounded];
  if (group && group->size == 0)
    *group = ru_comm_split(session->in->gpu_ranks,
                           is_bounded ? ru_bounded_colour(session->in->node) : 0);
  /* A rank whose message has failed goes on all the same, since its peers expect it to. */
  for (bool goes_on = true; goes_on && shapes->bytes > 0; shapes++, session->salt++) {
    ru_link link;
    bool succeeded = true;
    ru_session_announce(session, block->source, path, shapes->bytes);
    for (int round = 0; link_of(session, path, round, &link); round++)
      succeeded = transfer(session, block, path, *shapes, link, &outcome);
    goes_on = !group || group_can_go_on(session, group, succeeded);
  }
  session->latest.failed = outcome.verdict == RUNUP_BROKEN;
  outcome.least_seconds = outcome.most_seconds = session->latest.seconds;
  return ru_session_agree(session, outcome);
}

static void send_burst(ru_session *session, const ru_block *blocks, int path, ru_link link,
                       ru_outcome *outcome) {
  const ru_shape slice = {SLICE_BYTES, 0};
  trial trials[RU_MAX_MESSAGES];
  ru_message messages[RU_MAX_MESSAGES];
  char error[RU_COMM_ERROR_SIZE];
  for (int i = 0; i < RU_MAX_MESSAGES; i++) {
    const ru_block *block = &blocks[i / BURST_SLICES];
    char *region = block->receive + (size_t)(i % BURST_SLICES) * region_bytes(slice);
    trials[i] = (trial){session, block, region, slice, .outcome = outcome};
    messages[i] = prepare(&trials[i], session->salt + (uint32_t)i, RUNUP_OP_P2P, link);
  }
  ru_session_guard(session, blocks, path, link, SLICE_BYTES);
  if (!ru_comm_exchange(link, messages, RU_MAX_MESSAGES, error))
    note_failure(trials, RU_CAUSE_MPI_ERROR, error);
  for (int i = 0; i < RU_MAX_MESSAGES; i++)
    inspect(&trials[i]);
  if (outcome->verdict == RUNUP_BROKEN && !outcome->detail[0])
    RU_FORMAT(outcome->detail, "%d messages at once, from %d allocations", RU_MAX_MESSAGES,
              BURST_BLOCKS);
}

ru_outcome ru_try_burst(ru_session *session, ru_source source, int path) {
  enum { BLOCK_BYTES = 256 << 10 }; /* enough even with 64 KiB pages */
  ru_block blocks[BURST_BLOCKS] = {0};
  bool allocated = true;
  ru_device_error error = {0};
  for (int i = 0; i < BURST_BLOCKS && allocated; i++)
    allocated = ru_block_allocate(&blocks[i], source, BLOCK_BYTES, &error);

  ru_outcome outcome = {.verdict = RUNUP_UNTESTED};
  session->latest.failed = false;
  if (ru_session_max(session, !allocated) == 0) {
    outcome.verdict = RUNUP_WORKS;
    ru_link link;
    ru_session_announce(session, source, path, SLICE_BYTES);
    for (int round = 0; link_of(session, path, round, &link); round++)
      send_burst(session, blocks, path, link, &outcome);
    session->salt += RU_MAX_MESSAGES;
    session->latest.failed = outcome.verdict == RUNUP_BROKEN;
    outcome = ru_session_agree(session, outcome);
  }
  for (int i = 0; i < BURST_BLOCKS; i++)
    ru_block_release(&blocks[i]);
  return outcome;
}
