/* Streams, and the work that is queued on them. A handle is what the vendor's calls take. */
#pragma once

#include "core.h"

enum {
  SIM_INVALID_HANDLE = 400,
  SIM_NOT_READY = 600,
  SIM_CONTEXT_IS_DESTROYED = 709,
  SIM_CAPTURE_UNSUPPORTED = 900,
  SIM_CAPTURE_INVALIDATED = 901,
  SIM_CAPTURE_IMPLICIT = 906
};

/* Both vendors number the modes like this. */
typedef enum sim_capture_mode {
  SIM_CAPTURE_GLOBAL,
  SIM_CAPTURE_THREAD_LOCAL,
  SIM_CAPTURE_RELAXED
} sim_capture_mode;

typedef enum sim_stream_kind {
  SIM_NO_STREAM,
  SIM_LEGACY,
  SIM_BLOCKING, /* as a thread's own default stream is too */
  SIM_NONBLOCKING
} sim_stream_kind;

typedef struct sim_stream {
  sim_stream_kind kind;
  int context;
  unsigned queue;  /* the bit of a hardware queue that it shares with others, or 0 */
  bool is_awaited; /* only work.c uses this, under its lock */
} sim_stream;

/* Rows of `size` bytes. */
typedef struct sim_rows {
  void *to;
  size_t to_pitch;
  const void *from;
  size_t from_pitch, size, count;
} sim_rows;

static inline sim_rows sim_one_row(void *to, const void *from, size_t size) {
  return (sim_rows){to, size, from, size, size, 1};
}

/* streams.c. The first resolves the default streams in the current context, and refuses a stream of
 * another context, or the legacy one during a capture. */
int sim_find_stream(void *handle, sim_stream **stream);
int sim_create_stream(sim_stream **stream, sim_stream_kind kind);
void sim_destroy_streams(int context);
int sim_context_of_stream(void *handle);

/* capture.c. Work on a stream that is being captured does not run. */
int sim_begin_capture(sim_stream *stream, sim_capture_mode mode);
int sim_end_capture(const sim_stream *stream);
bool sim_is_captured(const sim_stream *stream);
sim_capture_mode sim_exchange_capture_mode(sim_capture_mode mode);
/* Each gives the error of a call that a capture forbids, and spoils that capture. */
int sim_check_unsafe_call(void);
int sim_check_legacy_use(int context);
int sim_check_stream_wait(const sim_stream *stream);
int sim_check_device_wait(int context);

/* work.c. The rows are at the addresses where the bytes really are. A source that is `snapshot` is
 * read at once, as pageable memory is. */
void sim_enqueue_copy(sim_stream *stream, sim_rows rows, bool snapshot);
void sim_wait_for_stream(sim_stream *stream);
bool sim_stream_is_idle(sim_stream *stream);
void sim_wait_for_context(int context);
bool sim_has_kernels(void);

/* copies.c. `direction` is the vendor's kind of copy. */
enum { SIM_TO_DEVICE = 1, SIM_TO_HOST = 2, SIM_ANY_DIRECTION = 4 };
int sim_queue_copy(sim_rows rows, int direction, void *stream);
int sim_queue_batch(void *const *to, void *const *from, const size_t *sizes, size_t count,
                    void *stream);
int sim_fill(void *to, int value, size_t size, void *stream);
