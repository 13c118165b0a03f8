/* The copies and kernels that are queued, in the order in which they were. No thread runs them: a
 * copy lands as late as the rules allow, which is when something waits for it. */
#include "streams.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <unistd.h>

enum { EVERY_CONTEXT = -1, LONGEST_WAIT_SECONDS = 20 };

typedef struct work {
  TAILQ_ENTRY(work) order;
  sim_stream *stream;
  bool is_kernel, is_needed;
  sim_kernel kernel;
  double began; /* 0 while the kernel waits for earlier work */
  sim_rows rows;
  char snapshot[];
} work;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static TAILQ_HEAD(work_list, work) queue = TAILQ_HEAD_INITIALIZER(queue);
static atomic_int kernels;

/* ---- What must run before what ---- */

/* Marks `last` and the earlier work that it follows: that of its own stream or hardware queue, and
 * across the legacy stream and the blocking ones of a context. Without `last`, the stream's new
 * work stands for it.
 */
static void mark_needed(sim_stream *stream, work *last) {
  bool awaits_kind[SIM_NONBLOCKING + 1] = {[SIM_LEGACY] = stream->kind == SIM_LEGACY};
  work *each = NULL;
  bool is_earlier = !last;
  unsigned queues = 0;
  TAILQ_FOREACH(each, &queue, order) {
    each->stream->is_awaited = each->stream == stream;
  }
  TAILQ_FOREACH_REVERSE(each, &queue, work_list, order) {
    sim_stream *own = each->stream;
    bool crosses = (own->kind == SIM_LEGACY && awaits_kind[SIM_BLOCKING]) ||
                   (own->kind == SIM_BLOCKING && awaits_kind[SIM_LEGACY]) || (own->queue & queues);
    is_earlier = is_earlier || each == last;
    each->is_needed = is_earlier && own->context == stream->context && (own->is_awaited || crosses);
    if (each->is_needed)
      own->is_awaited = awaits_kind[own->kind] = true;
    queues |= each->is_needed ? own->queue : 0;
  }
}

static void mark_context(int context) {
  work *each = NULL;
  TAILQ_FOREACH(each, &queue, order) {
    each->is_needed = context == EVERY_CONTEXT || each->stream->context == context;
  }
}

/* ---- Running it ---- */

/* Copying a row of one double by a call of memmove would take longer than any program does. */
static void move_rows(const sim_rows *restrict rows) {
  for (size_t row = 0; row < rows->count; row++) {
    char *to = (char *)rows->to + (row * rows->to_pitch);
    const char *from = (const char *)rows->from + (row * rows->from_pitch);
    if (rows->size == sizeof(double))
      memmove(to, from, sizeof(double));
    else
      memmove(to, from, rows->size);
  }
}

static bool can_end(work *running, bool is_awaited) {
  const sim_kernel *kernel = &running->kernel;
  if (running->began == 0)
    running->began = sim_now();
  if (!kernel->may_end && kernel->seconds == 0)
    return is_awaited;
  return sim_now() - running->began >= kernel->seconds &&
         (!kernel->may_end || kernel->may_end(kernel->context));
}

/* Runs the marked work up to the first kernel that cannot end. Returns whether all of it has run.
 */
static bool run_needed(bool is_awaited) {
  double began = sim_begin_charge();
  size_t bytes = 0;
  for (work *each = TAILQ_FIRST(&queue), *next = NULL; each; each = next) {
    next = TAILQ_NEXT(each, order);
    if (!each->is_needed)
      continue;
    if (each->is_kernel && !can_end(each, is_awaited))
      return false;
    if (!each->is_kernel)
      move_rows(&each->rows);
    else if (each->kernel.write)
      each->kernel.write(each->kernel.context);
    kernels -= each->is_kernel;
    bytes += each->rows.size * each->rows.count;
    TAILQ_REMOVE(&queue, each, order); // NOLINT(clang-analyzer-unix.Malloc): it misreads the macro
    free(each);
  }
  sim_charge_bytes(began, bytes);
  return true;
}

/* Ends the kernels whose time has come, although nothing waits for them. */
static void let_kernels_run(void) {
  for (work *each = TAILQ_FIRST(&queue), *next = NULL; kernels > 0 && each; each = next) {
    next =
        TAILQ_NEXT(each, order); // NOLINT(clang-analyzer-unix.Malloc): only earlier work is freed
    if (each->is_kernel) {
      mark_needed(each->stream, each);
      run_needed(false);
    }
  }
}

/* Waits for the stream, or without one for the context. */
static void wait_for(sim_stream *stream, int context) {
  double began = 0;
  for (bool is_done = false; !is_done;) {
    pthread_mutex_lock(&lock);
    if (stream)
      mark_needed(stream, NULL);
    else
      mark_context(context);
    is_done = run_needed(false);
    if (!is_done && began == 0) {
      began = sim_now();
      sim_tally(SIM_WAITS_FOR_KERNELS, 1);
    }
    is_done = is_done || run_needed(true);
    let_kernels_run();
    pthread_mutex_unlock(&lock);
    if (!is_done && sim_now() - began > LONGEST_WAIT_SECONDS)
      sim_die("deadlock", "a call waits for a kernel that does not end");
    if (!is_done)
      usleep(200);
  }
}

void sim_wait_for_stream(sim_stream *stream) {
  wait_for(stream, stream->context);
}

void sim_wait_for_context(int context) {
  wait_for(NULL, context);
}

void sim_synchronize(void) {
  wait_for(NULL, EVERY_CONTEXT);
}

bool sim_stream_is_idle(sim_stream *stream) {
  pthread_mutex_lock(&lock);
  let_kernels_run();
  mark_needed(stream, NULL);
  bool is_idle = run_needed(false);
  pthread_mutex_unlock(&lock);
  return is_idle;
}

bool sim_has_kernels(void) {
  return kernels > 0;
}

/* ---- Queuing it ---- */

static work *make_work(sim_stream *stream, size_t snapshot_bytes) {
  work *made = malloc(sizeof *made + snapshot_bytes);
  if (!made)
    sim_die("out of memory", "queued work");
  *made = (work){.stream = stream};
  return made;
}

static void enqueue(work *made) {
  pthread_mutex_lock(&lock);
  TAILQ_INSERT_TAIL(&queue, made, order);
  kernels += made->is_kernel;
  if (made->is_kernel)
    let_kernels_run();
  pthread_mutex_unlock(&lock);
}

void sim_enqueue_copy(sim_stream *stream, sim_rows rows, bool snapshot) {
  work *copy = make_work(stream, snapshot ? rows.size * rows.count : 0);
  copy->rows = rows;
  if (snapshot) {
    move_rows(
        &(sim_rows){copy->snapshot, rows.size, rows.from, rows.from_pitch, rows.size, rows.count});
    copy->rows.from = copy->snapshot;
    copy->rows.from_pitch = rows.size;
  }
  enqueue(copy);
}

int sim_launch(void *handle, sim_kernel kernel) {
  sim_stream *stream = NULL;
  int error = sim_find_stream(handle, &stream);
  if (error || sim_is_captured(stream))
    return error;
  work *launched = make_work(stream, 0);
  launched->is_kernel = true;
  launched->kernel = kernel;
  enqueue(launched);
  return SIM_OK;
}
