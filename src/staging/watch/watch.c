#include "staging/watch/watch.h"

#include "settings/settings.h"
#include "staging/messages.h"
#include "staging/watch/crash.h"

#include <stdlib.h>

_Atomic ru_watch_mode ru_watching;

void ru_watching_begin(void) {
  static atomic_flag has_begun = ATOMIC_FLAG_INIT;
  if (atomic_flag_test_and_set(&has_begun))
    return;
  int mode = ru_setting_choice(ru_environ(), "RUNUP_WATCH");
  if (mode < 0)
    ru_print_bad_setting("RUNUP_WATCH");
  if (mode <= RU_WATCH_OFF)
    return;
  ru_costs_use_exact_clock();
  ru_crash_watch_begin();
  ru_watching = (ru_watch_mode)mode;
}

void ru_watching_end(void) {
  if (ru_watching)
    ru_summary_print(ru_watching == RU_WATCH_RACES ? ru_race_verdict().text : NULL);
}

/* That of the thread's call, or NULL. A tracing tool and MPI itself make calls within it. */
static _Thread_local ru_jump_guard *outer_call;

static void leave(void *unused) {
  (void)unused;
  outer_call = NULL;
  ru_crash_watch_leave();
}

static bool enter(ru_jump_guard *guard) {
  if (!outer_call)
    _pthread_cleanup_push(outer_call = guard, leave, NULL);
  return outer_call == guard;
}

void ru_watch_leave(ru_jump_guard *guard) {
  if (outer_call == guard)
    _pthread_cleanup_pop(guard, true);
}

static int64_t bytes_of(const ru_buffer_use *use) {
  if (use->is_packed)
    return use->data_bytes;
  int64_t bytes = 0;
  bool blocks_differ = use->parameters->counts != NULL;
  for (int block = 0; block < (blocks_differ ? use->blocks : 1); block++) {
    MPI_Count size = 0;
    if (ru_block_count(use, block) > 0 && ru_block_type(use, block) != MPI_DATATYPE_NULL)
      PMPI_Type_size_x(ru_block_type(use, block), &size);
    bytes += size * ru_block_count(use, block) * (blocks_differ ? 1 : use->blocks);
  }
  return bytes;
}

static void count(const char *call, const ru_watched_buffer *buffers, int buffer_count) {
  ru_summary_count(call, buffers, buffer_count);
  for (int i = 0; i < buffer_count; i++)
    if (buffers[i].has_data && !buffers[i].is_staged)
      ru_crash_watch_enter(call, &buffers[i].memory);
}

/* Such a call gives no size. */
static void count_unstaged(const ru_buffer_call *call) {
  ru_watched_buffer buffers[3];
  for (int i = 0; i < 3; i++)
    buffers[i] = (ru_watched_buffer){ru_device_locate(call->unstaged[i]),
                                     .has_data = call->unstaged[i] != NULL};
  count(call->name, buffers, 3);
}

ru_watched_request *ru_watch_call(ru_buffer_call *call, const ru_buffer_use uses[2],
                                  const ru_buffer_location at[2], bool is_staged) {
  if (!enter(&call->watch_guard))
    return NULL;
  if (call->unstaged) {
    count_unstaged(call);
    return NULL;
  }
  ru_watched_buffer buffers[2];
  for (int side = 0; side < 2; side++)
    buffers[side] =
        (ru_watched_buffer){at[side].memory, at[side].has_data ? bytes_of(&uses[side]) : 0,
                            at[side].has_data, is_staged && ru_is_on_device(&at[side])};
  bool checks = ru_watching == RU_WATCH_RACES && call->form != RU_UNTIL_DETACH;
  ru_watched_request *request = call->form == RU_PERSISTENT ? calloc(1, sizeof *request) : NULL;
  if (request) {
    memcpy(request->buffers, buffers, sizeof buffers);
    if (checks)
      ru_race_check_prepare(&request->check, call, uses, at, is_staged);
  } else if (checks && call->form != RU_PERSISTENT) {
    ru_race_check check = {0};
    ru_race_check_prepare(&check, call, uses, at, is_staged);
    ru_race_check_run(call->name, &check);
    ru_race_check_free(&check);
  }
  if (call->form == RU_PERSISTENT) /* its starts move the bytes */
    buffers[0].bytes = buffers[1].bytes = 0;
  count(call->name, buffers, 2);
  return request;
}

void ru_watch_start(ru_request_call *call, ru_watched_request *request, ru_race_check **list) {
  if (!request || !enter(&call->watch_guard))
    return;
  count(call->name, request->buffers, 2);
  request->check.next = *list;
  *list = &request->check;
}

void ru_watch_starts(const ru_request_call *call, ru_race_check *list) {
  if (list && ru_watching == RU_WATCH_RACES)
    ru_race_check_run(call->name, list);
}

void ru_watched_request_free(ru_watched_request *request) {
  if (!request)
    return;
  ru_race_check_free(&request->check);
  free(request);
}
