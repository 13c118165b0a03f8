/* RUNUP_WATCH: what the program hands to MPI. Nothing here changes a call. */
#pragma once

#include "staging/watch/races.h"
#include "staging/watch/summary.h"

typedef enum ru_watch_mode { RU_WATCH_OFF, RU_WATCH_SUMMARY, RU_WATCH_RACES } ru_watch_mode;
extern _Atomic ru_watch_mode ru_watching;

/* For when MPI has started, and for just before it ends. */
void ru_watching_begin(void);
void ru_watching_end(void);

/* What the starts of a persistent request need. */
typedef struct ru_watched_request {
  ru_watched_buffer buffers[2];
  ru_race_check check;
} ru_watched_request;

/* Before staging touches the call. It gives NULL unless the call is persistent. */
ru_watched_request *ru_watch_call(ru_buffer_call *call, const ru_buffer_use uses[2],
                                  const ru_buffer_location at[2], bool is_staged);

/* Counts one request of a start, and adds it to the list for ru_watch_starts. */
void ru_watch_start(ru_request_call *call, ru_watched_request *request, ru_race_check **list);
void ru_watch_starts(const ru_request_call *call, ru_race_check *list);

/* When the wrapper of either kind of call returns. */
void ru_watch_leave(ru_jump_guard *guard);

/* Accepts NULL. */
void ru_watched_request_free(ru_watched_request *request);
