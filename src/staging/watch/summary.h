/* The counts of a watch, and its screen. */
#pragma once

#include "device/device.h"

typedef struct ru_watched_buffer {
  ru_pointer_info memory;
  int64_t bytes;
  bool has_data, is_staged;
} ru_watched_buffer;

/* `call` is a literal. Buffers of one kind count as one call. */
void ru_summary_count(const char *call, const ru_watched_buffer *buffers, int count);

/* On rank 0, or on all under RUNUP_REPORT=ranks. `last_line` may be NULL. */
void ru_summary_print(const char *last_line);
