/* The runtime's calls for streams, captures and events. The vendors give these one shape, so they
 * are defined apart from any header. */
#include "streams.h"

#include <stdlib.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

/* SYCL's queues wait for no other. */
int RUNTIME(StreamCreateWithFlags)(sim_stream **stream, unsigned is_nonblocking) {
  SIM_ENTER(__func__);
  return sim_result(sim_create_stream(stream, is_nonblocking || SIM_IS_LEVEL_ZERO ? SIM_NONBLOCKING
                                                                                  : SIM_BLOCKING));
}

int RUNTIME(StreamCreate)(sim_stream **stream) {
  return RUNTIME(StreamCreateWithFlags)(stream, 0);
}

/* Any thread may wait for a stream, whatever its own device is. */
static int find_to_wait(void *handle, sim_stream **stream) {
  *stream = handle;
  int error = sim_context_of_stream(handle) == sim_current_context()
                  ? sim_find_stream(handle, stream)
                  : SIM_OK;
  return error ? error : sim_check_stream_wait(*stream);
}

int RUNTIME(StreamSynchronize)(void *handle) {
  SIM_ENTER(__func__);
  double began = sim_begin_wait();
  sim_stream *stream = NULL;
  int error = find_to_wait(handle, &stream);
  if (!error)
    sim_wait_for_stream(stream);
  sim_charge_wait(began);
  return sim_result(error);
}

int RUNTIME(StreamQuery)(void *handle) {
  SIM_ENTER(__func__);
  sim_stream *stream = NULL;
  int error = find_to_wait(handle, &stream);
  if (error)
    return sim_result(error);
  return sim_stream_is_idle(stream) ? SIM_OK : SIM_NOT_READY;
}

int RUNTIME(StreamDestroy)(sim_stream *stream) {
  SIM_ENTER(__func__);
  if (stream->kind == SIM_NO_STREAM)
    return sim_result(SIM_CONTEXT_IS_DESTROYED);
  sim_wait_for_stream(stream);
  stream->kind = SIM_NO_STREAM;
  return SIM_OK;
}

int RUNTIME(DeviceSynchronize)(void) {
  SIM_ENTER(__func__);
  int error = sim_use_context();
  if (!error)
    error = sim_check_device_wait(sim_current_context());
  if (!error)
    sim_wait_for_context(sim_current_context());
  return sim_result(error);
}

int RUNTIME(MemsetAsync)(void *to, int value, size_t size, void *stream) {
  SIM_ENTER(__func__);
  return sim_result(sim_fill(to, value, size, stream));
}

int RUNTIME(MemcpyAsync)(void *to, const void *from, size_t size, int direction, void *stream) {
  SIM_ENTER(__func__);
  return sim_result(sim_queue_copy(sim_one_row(to, from, size), direction, stream));
}

/* ---- Captures. The graph holds nothing, and cannot be launched. ---- */

int RUNTIME(StreamBeginCapture)(void *handle, sim_capture_mode mode) {
  SIM_ENTER(__func__);
  sim_stream *stream = NULL;
  int error = sim_find_stream(handle, &stream);
  return sim_result(error ? error : sim_begin_capture(stream, mode));
}

int RUNTIME(StreamEndCapture)(void *handle, void **graph) {
  SIM_ENTER(__func__);
  sim_stream *stream = NULL;
  int error = sim_find_stream(handle, &stream);
  if (!error)
    error = sim_end_capture(stream);
  *graph = error ? NULL : stream;
  return sim_result(error);
}

int RUNTIME(ThreadExchangeStreamCaptureMode)(sim_capture_mode *mode) {
  SIM_ENTER(__func__);
  *mode = sim_exchange_capture_mode(*mode);
  return SIM_OK;
}

/* ---- Events. One stands for all that its stream holds when it is awaited. ---- */

int RUNTIME(EventCreate)(sim_stream ***event) {
  SIM_ENTER(__func__);
  *event = calloc(1, sizeof(sim_stream *));
  return sim_result(*event ? sim_use_context() : SIM_OUT_OF_MEMORY);
}

int RUNTIME(EventRecord)(sim_stream **event, void *stream) {
  SIM_ENTER(__func__);
  return sim_result(sim_find_stream(stream, event));
}

int RUNTIME(EventSynchronize)(sim_stream **event) {
  SIM_ENTER(__func__);
  if (*event)
    sim_wait_for_stream(*event);
  return SIM_OK;
}

int RUNTIME(EventDestroy)(sim_stream **event) {
  free((void *)event);
  return sim_result(sim_enter(__func__));
}
