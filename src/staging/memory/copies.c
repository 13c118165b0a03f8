#include "staging/memory/copies.h"

#include "staging/handle_hash.h"
#include "staging/layer.h"
#include "staging/messages.h"

#include <stdlib.h>
#include <string.h>

bool ru_copies_fail(ru_copies *copies, const char *detail) {
  return ru_staging_fail(&copies->error, MPI_ERR_OTHER, "the GPU runtime could not copy it",
                         detail);
}

/* ---- Staging's own streams. The legacy one would wait for the program's kernels. ---- */

typedef struct own_stream {
  uint64_t context;
  ru_device_stream stream;
  struct own_stream *next;
} own_stream;

static own_stream *_Atomic streams; /* none is ever removed */

static bool find_stream(uint64_t context, ru_device_scope *scope) {
  const own_stream *found = streams;
  bool is_nonblocking = scope->stream.is_nonblocking;
  while (found && (found->context != context || found->stream.is_nonblocking != is_nonblocking))
    found = found->next;
  scope->stream = found ? found->stream : (ru_device_stream){.is_nonblocking = is_nonblocking};
  return found != NULL;
}

/* A context without an id gets the legacy stream, since a reset could destroy another unnoticed. */
static bool provide_stream(uint64_t context, ru_device_scope *scope, ru_device_error *error) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  if (find_stream(context, scope) || context == 0)
    return true;
  bool is_usable = true;
  pthread_mutex_lock(&lock);
  own_stream *made = find_stream(context, scope) ? NULL : malloc(sizeof *made);
  if (made && (is_usable = ru_device_create_stream(scope, error))) {
    ru_pool_pin_again(scope);
    *made = (own_stream){context, scope->stream, streams};
    streams = made;
  } else {
    free(made);
  }
  pthread_mutex_unlock(&lock);
  return is_usable;
}

bool ru_copies_share_context(const ru_copies *copies, const ru_pointer_info *memory) {
  return copies->memory.kind != RU_HOST_MEMORY && copies->memory.device == memory->device &&
         copies->memory.context == memory->context;
}

static bool enter(ru_copies *copies, const ru_pointer_info *memory) {
  if (ru_copies_share_context(copies, memory))
    return true;
  ru_device_error cause;
  if (copies->began == 0)
    copies->began = ru_costs_clock();
  if (!ru_copies_wait(copies))
    return false;
  if (!ru_device_enter(memory, &copies->scope, &cause))
    return ru_copies_fail(copies, cause.text);
  copies->memory = *memory;
  return provide_stream(ru_device_context_id(memory), &copies->scope, &cause) ||
         ru_copies_fail(copies, cause.text);
}

ru_host_buffer *ru_copies_take_memory(ru_copies *copies, const ru_pointer_info *memory,
                                      size_t bytes) {
  ru_host_buffer *taken = ru_pool_take_idle(bytes);
  if (!taken && enter(copies, memory) && !(taken = ru_pool_take_new(bytes, &copies->scope)))
    ru_staging_lacks_memory(&copies->error);
  return taken;
}

/* ---- Queuing. An entry of a batch costs about a tenth of a copy of its own. ---- */

static bool queue_alone(ru_copies *copies, ru_device_rows rows) {
  ru_device_error cause;
  copies->has_queued = true;
  return ru_device_queue_copy(&copies->scope, rows, &cause) || ru_copies_fail(copies, cause.text);
}

enum { SLOT_BITS = 11 };

typedef struct ru_batch {
  ru_device_batch entries;
  bool is_to_device;
  uint16_t slots[1 << SLOT_BITS]; /* a hash table of the entries by destination, counted from 1 */
} ru_batch;

/* If the runtime refuses the batch, single copies either work or say why they cannot. */
static bool queue_batch(ru_copies *copies) {
  ru_batch *batch = copies->batch;
  if (!batch || batch->entries.count == 0)
    return true;
  ru_device_batch *entries = &batch->entries;
  bool is_queued = true;
  if (entries->count == 1 || !ru_device_queue_batch(&copies->scope, entries))
    for (size_t i = 0; is_queued && i < entries->count; i++)
      is_queued = queue_alone(copies, (ru_device_rows){entries->to[i], entries->from[i],
                                                       .bytes = entries->bytes[i], .count = 1,
                                                       .to_device = batch->is_to_device});
  entries->count = 0;
  memset(batch->slots, 0, sizeof batch->slots);
  return is_queued;
}

static uint16_t *slot_of(ru_batch *batch, const void *to) {
  uint64_t at = ru_hash_of_handle((uintptr_t)to, SLOT_BITS);
  while (batch->slots[at] && batch->entries.to[batch->slots[at] - 1] != to)
    at = (at + 1) % (1 << SLOT_BITS);
  return &batch->slots[at];
}

/* A batch has no order. Bandwidth tests post many receives into one buffer, although the standard
 * forbids that, and the last must win. So a second copy to one address starts a new batch. */
static bool add_to_batch(ru_copies *copies, ru_device_rows rows) {
  ru_batch *batch = copies->batch;
  ru_device_batch *entries = &batch->entries;
  for (size_t row = 0; row < rows.count; row++) {
    char *to = (char *)rows.to + (row * rows.to_pitch);
    if ((entries->count == RU_BATCH_ENTRIES || rows.to_device != batch->is_to_device ||
         *slot_of(batch, to)) &&
        !queue_batch(copies))
      return false;
    batch->is_to_device = rows.to_device;
    *slot_of(batch, to) = (uint16_t)(entries->count + 1);
    entries->to[entries->count] = to;
    entries->from[entries->count] = (char *)rows.from + (row * rows.from_pitch);
    entries->bytes[entries->count++] = rows.bytes;
  }
  return true;
}

/* The first copy goes alone, since most calls have no other. */
bool ru_copies_queue(ru_copies *copies, const ru_pointer_info *memory, ru_device_rows rows) {
  enum { MOST_ROWS_IN_BATCH = 8 };
  if (!enter(copies, memory))
    return false;
  copies->cost.rows += (int64_t)rows.count;
  bool joins_batch =
      copies->has_queued && copies->scope.stream.takes_batches && rows.count <= MOST_ROWS_IN_BATCH;
  if (joins_batch && !copies->batch)
    copies->batch = calloc(1, sizeof *copies->batch);
  if (joins_batch && copies->batch)
    return add_to_batch(copies, rows);
  return queue_batch(copies) && queue_alone(copies, rows);
}

static void wait_for_queued(ru_copies *copies) {
  ru_device_error cause;
  queue_batch(copies);
  double began = ru_costs_clock();
  if (!ru_device_wait_for_copies(&copies->scope, &cause))
    ru_copies_fail(copies, cause.text);
  copies->cost.waiting += ru_costs_clock() - began;
  copies->cost.waits++;
  free(copies->batch);
  copies->batch = NULL;
  copies->has_queued = false;
}

bool ru_copies_wait(ru_copies *copies) {
  if (copies->has_queued)
    wait_for_queued(copies);
  if (copies->memory.kind != RU_HOST_MEMORY)
    ru_device_leave(&copies->scope);
  copies->memory.kind = RU_HOST_MEMORY;
  return copies->error.code == MPI_SUCCESS;
}

int ru_copies_end(ru_copies *copies, const char *call) {
  ru_copies_wait(copies);
  if (copies->began > 0) {
    copies->cost.seconds = ru_costs_clock() - copies->began;
    ru_costs_add(call, copies->cost);
  }
  return ru_report_staging_error(call, &copies->error);
}
