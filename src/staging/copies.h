/* The copies of one MPI call. They are queued, so that the call waits for the device only once. */
#pragma once

#include "device/device.h"
#include "staging/layer.h"
#include "staging/pinned_pool.h"
#include "staging/strips.h"

typedef struct ru_copies {
  ru_device_visit visit;
  int device; /* that is current for them, or -1 */
  bool has_queued;
  ru_staging_error error;
} ru_copies;

/* It leaves the error's text unset, since this runs in every staged call. */
static inline void ru_copies_begin(ru_copies *copies) {
  copies->device = -1;
  copies->has_queued = false;
  copies->error.code = MPI_SUCCESS;
}

/* Makes this device current, for the copies that follow and for pinning. */
bool ru_copies_use_device(ru_copies *copies, int device);

/* From the pool, which pins more on this device if it must. `bytes` is NULL on failure. */
ru_pinned ru_copies_take_pinned(ru_copies *copies, int device, int64_t bytes, bool receives);

/* The strip's offsets count from `buffer`, and its packed ones from `pinned`. */
bool ru_copies_add(ru_copies *copies, uintptr_t buffer, char *pinned, ru_strip strip,
                   bool to_buffer);

/* The same for one row, which most copies are. */
bool ru_copies_add_bytes(ru_copies *copies, uintptr_t buffer, char *pinned, int64_t bytes,
                         bool to_buffer);

/* Waits for them, and gives the thread its own device back. False if anything has failed. */
bool ru_copies_finish(ru_copies *copies);
