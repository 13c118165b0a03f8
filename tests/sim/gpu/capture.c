/* What the capture of a graph forbids. One stream at a time can be captured. */
#include "streams.h"

#include <pthread.h>
#include <stdatomic.h>

static sim_stream *_Atomic captured;
static sim_capture_mode begun_in;
static pthread_t begun_by;
static atomic_bool is_spoiled;
static _Thread_local sim_capture_mode threads_mode;

int sim_begin_capture(sim_stream *stream, sim_capture_mode mode) {
  if (stream->kind == SIM_LEGACY)
    return SIM_CAPTURE_UNSUPPORTED;
  if (captured)
    sim_die("not simulated", "two captures at once");
  begun_in = mode;
  begun_by = pthread_self();
  is_spoiled = false;
  captured = stream;
  return SIM_OK;
}

int sim_end_capture(const sim_stream *stream) {
  if (captured != stream)
    return SIM_INVALID_VALUE;
  captured = NULL;
  return is_spoiled ? SIM_CAPTURE_INVALIDATED : SIM_OK;
}

bool sim_is_captured(const sim_stream *stream) {
  return captured == stream;
}

sim_capture_mode sim_exchange_capture_mode(sim_capture_mode mode) {
  sim_capture_mode before = threads_mode;
  threads_mode = mode;
  return before;
}

static int spoil_if(bool is_forbidden, int error) {
  if (is_forbidden)
    is_spoiled = true;
  return is_forbidden ? error : SIM_OK;
}

static bool forbids_unsafe_calls(sim_capture_mode mode) {
  if (!captured || mode == SIM_CAPTURE_RELAXED || begun_in == SIM_CAPTURE_RELAXED)
    return false;
  return pthread_equal(begun_by, pthread_self()) ||
         (mode == SIM_CAPTURE_GLOBAL && begun_in == SIM_CAPTURE_GLOBAL);
}

int sim_check_unsafe_call(void) {
  return spoil_if(forbids_unsafe_calls(threads_mode), SIM_CAPTURE_UNSUPPORTED);
}

int sim_check_legacy_use(int context) {
  const sim_stream *stream = captured;
  return spoil_if(stream && stream->context == context && stream->kind == SIM_BLOCKING,
                  SIM_CAPTURE_IMPLICIT);
}

/* An old ROCm does not look at the thread's mode here, and leaves the capture intact. */
int sim_check_stream_wait(const sim_stream *stream) {
  if (captured == stream)
    return spoil_if(true, SIM_CAPTURE_UNSUPPORTED);
  if (sim_is_old_rocm())
    return forbids_unsafe_calls(SIM_CAPTURE_GLOBAL) ? SIM_CAPTURE_UNSUPPORTED : SIM_OK;
  return sim_check_unsafe_call();
}

int sim_check_device_wait(int context) {
  const sim_stream *stream = captured;
  return spoil_if(stream && stream->context == context, SIM_CAPTURE_UNSUPPORTED);
}
