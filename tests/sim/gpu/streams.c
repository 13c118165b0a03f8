/* The streams of each context. */
#include "streams.h"

#include <pthread.h>
#include <stdint.h>

enum { MOST_STREAMS = 1024, LEGACY_HANDLE = 1, PER_THREAD_HANDLE = 2 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sim_stream legacy[SIM_MAX_CONTEXTS];
static sim_stream created[MOST_STREAMS];

/* A new stream gets the first free place, so a handle from before a reset may name another's. */
int sim_create_stream(sim_stream **stream, sim_stream_kind kind) {
  int error = sim_use_context();
  if (error)
    return error;
  pthread_mutex_lock(&lock);
  *stream = created;
  while ((*stream)->kind != SIM_NO_STREAM)
    if (++*stream == created + MOST_STREAMS)
      sim_die("too many", "streams");
  **stream = (sim_stream){kind, .context = sim_current_context()};
  if (SIM_IS_HIP) /* the streams of the ordinary priority take four queues in turn */
    (*stream)->queue = 1U << (*stream - created) % 4;
  pthread_mutex_unlock(&lock);
  sim_log("stream", sim_current_device());
  return SIM_OK;
}

void sim_destroy_streams(int context) {
  pthread_mutex_lock(&lock);
  for (sim_stream *each = created; each < created + MOST_STREAMS; each++)
    if (each->context == context)
      each->kind = SIM_NO_STREAM;
  pthread_mutex_unlock(&lock);
}

static bool is_created(const void *handle) {
  return (uintptr_t)handle - (uintptr_t)created < sizeof created;
}

int sim_context_of_stream(void *handle) {
  return is_created(handle) ? ((const sim_stream *)handle)->context : sim_current_context();
}

static int find_threads_stream(int context, sim_stream **stream) {
  static _Thread_local sim_stream *own[SIM_MAX_CONTEXTS];
  static _Thread_local unsigned long long made_in[SIM_MAX_CONTEXTS];
  int error = made_in[context] == sim_context_id(context)
                  ? SIM_OK
                  : sim_create_stream(&own[context], SIM_BLOCKING);
  made_in[context] = sim_context_id(context);
  *stream = own[context];
  return error;
}

int sim_find_stream(void *handle, sim_stream **stream) {
  int error = sim_use_context();
  int context = sim_current_context();
  if (error)
    return error;
  if ((uintptr_t)handle == PER_THREAD_HANDLE)
    return find_threads_stream(context, stream);
  if ((uintptr_t)handle <= LEGACY_HANDLE) {
    pthread_mutex_lock(&lock);
    if (legacy[context].kind != SIM_LEGACY)
      legacy[context] = (sim_stream){SIM_LEGACY, .context = context};
    pthread_mutex_unlock(&lock);
    *stream = &legacy[context];
    return sim_check_legacy_use(context);
  }
  *stream = handle;
  if (!is_created(handle) || (*stream)->kind == SIM_NO_STREAM)
    return SIM_CONTEXT_IS_DESTROYED;
  return (*stream)->context == context ? SIM_OK : SIM_INVALID_HANDLE;
}
