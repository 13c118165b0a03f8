/* Pinned host memory that is used again, since pinning takes far longer than a copy. */
#pragma once

#include "device/device.h"

typedef struct ru_pinned {
  char *bytes; /* aligned to 64 */
  struct ru_chunk *chunk;
} ru_pinned;

/* The first takes what is pinned already. The second pins more, and needs a current device. `bytes`
 * is NULL if they fail, and the third accepts that. */
ru_pinned ru_pinned_take(size_t bytes, bool receives);
ru_pinned ru_pinned_take_new(size_t bytes, bool receives, ru_device_error *error);
void ru_pinned_return(ru_pinned memory);

/* Whether so much has been returned that some should be unpinned. The second does that, and needs a
 * current device. */
bool ru_pinned_has_surplus(void);
void ru_pinned_trim(void);
