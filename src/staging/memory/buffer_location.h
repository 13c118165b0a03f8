/* Whether a call's buffer lies in device memory. */
#pragma once

#include "device/device.h"
#include "staging/buffer_use.h"

typedef struct ru_buffer_location {
  ru_pointer_info memory; /* of its first part that is not on the host, if it has one */
  uintptr_t host_part;    /* the address of one that is, or 0 */
  bool has_data, has_derived_type;
  bool is_scattered; /* it has several allocations, or the pointer leads outside the only one */
} ru_buffer_location;

/* Locates a plain array of a predefined type, whether or not this rank uses it. False for any other
 * buffer, and then it has made no query. */
bool ru_locate_array(const ru_buffer_parameters *given, ru_buffer_location *buffer);

void ru_locate_buffer(const ru_buffer_call *call, const ru_buffer_use *use,
                      ru_buffer_location *buffer);

/* A program that no longer expects a message may have freed its buffer. */
bool ru_is_still_allocated(const ru_buffer_location *buffer);

static inline bool ru_is_on_device(const ru_buffer_location *buffer) {
  return buffer->memory.kind != RU_HOST_MEMORY;
}

static inline bool ru_allocation_holds(const ru_pointer_info *memory, uintptr_t address) {
  return memory->kind != RU_HOST_MEMORY &&
         (memory->bytes == 0 || address - memory->start < memory->bytes);
}
