/* Proves that the GPU is still writing a buffer when its transfer starts. The buffer is read before
 * and after a wait for the whole device, and the two are compared. */
#pragma once

#include "base/text.h"
#include "staging/staged_buffer.h"

/* All zeros has nothing to check. */
typedef struct ru_race_check {
  ru_staged_buffer sides[2];  /* the send and the receive buffer, as far as they are on a device */
  bool follows_legacy_stream; /* as the transfer itself will */
  struct ru_race_check *next;
} ru_race_check;

void ru_race_check_prepare(ru_race_check *check, const ru_buffer_call *call,
                           const ru_buffer_use uses[2], const ru_buffer_location at[2],
                           bool is_staged);

/* For a list of checks, which share the wait. It prints device-race once for each call site. */
void ru_race_check_run(const char *call, ru_race_check *list);

void ru_race_check_free(ru_race_check *check);

/* One line about all checks so far. */
ru_text ru_race_verdict(void);
