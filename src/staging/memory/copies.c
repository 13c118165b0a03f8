#include "staging/memory/copies.h"

#include "staging/layer.h"
#include "staging/messages.h"

#include <stdlib.h>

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
  while (found && found->context != context)
    found = found->next;
  scope->stream = found ? found->stream : (ru_device_stream){0};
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

/* If the runtime refuses the batch, single copies either work or say why they cannot. */
static bool queue_batch(ru_copies *copies) {
  ru_device_batch *batch = copies->batch;
  bool is_queued = true;
  if (batch->count < 2 || !ru_device_queue_batch(&copies->scope, batch))
    for (size_t i = 0; is_queued && i < batch->count; i++)
      is_queued = queue_alone(copies, (ru_device_rows){batch->to[i], batch->from[i],
                                                       .bytes = batch->bytes[i], .count = 1,
                                                       .to_device = copies->is_to_device});
  batch->count = 0;
  return is_queued;
}

static bool add_to_batch(ru_copies *copies, ru_device_rows rows) {
  ru_device_batch *batch = copies->batch;
  bool fits =
      batch->count + rows.count <= RU_BATCH_ENTRIES && rows.to_device == copies->is_to_device;
  if (!fits && !queue_batch(copies))
    return false;
  copies->is_to_device = rows.to_device;
  for (size_t row = 0; row < rows.count; row++) {
    batch->to[batch->count] = (char *)rows.to + (row * rows.to_pitch);
    batch->from[batch->count] = (char *)rows.from + (row * rows.from_pitch);
    batch->bytes[batch->count++] = rows.bytes;
  }
  return true;
}

/* The first copy goes alone, since most calls have no other. */
bool ru_copies_queue(ru_copies *copies, const ru_pointer_info *memory, ru_device_rows rows) {
  enum { MOST_ROWS_IN_BATCH = 8 };
  if (!enter(copies, memory))
    return false;
  copies->cost.bytes += (int64_t)(rows.bytes * rows.count);
  copies->cost.rows += (int64_t)rows.count;
  bool joins_batch =
      copies->has_queued && copies->scope.stream.takes_batches && rows.count <= MOST_ROWS_IN_BATCH;
  if (joins_batch && !copies->batch && (copies->batch = malloc(sizeof *copies->batch)))
    copies->batch->count = 0;
  return joins_batch && copies->batch ? add_to_batch(copies, rows) : queue_alone(copies, rows);
}

bool ru_copies_wait(ru_copies *copies) {
  ru_device_error cause;
  if (copies->batch)
    queue_batch(copies);
  if (copies->has_queued && !ru_device_wait_for_copies(&copies->scope, &cause))
    ru_copies_fail(copies, cause.text);
  if (copies->memory.kind != RU_HOST_MEMORY)
    ru_device_leave(&copies->scope);
  free(copies->batch);
  copies->batch = NULL;
  copies->cost.waits += copies->has_queued;
  copies->has_queued = false;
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
