/* Whether a call's buffer lies in device memory. */
#pragma once

#include "device/device.h"
#include "staging/buffer_use.h"

typedef struct ru_buffer_location {
  ru_pointer_info memory;
  bool has_data, has_derived_type;
  uintptr_t first_byte; /* 0 if the datatype joins several variables, as one for MPI_BOTTOM does */
} ru_buffer_location;

/* `start` is where the data begins in a packed buffer, and otherwise 0. */
void ru_locate_buffer(const ru_mpi_call *call, const ru_buffer_use *use, int64_t start,
                      ru_buffer_location *found);

/* Locates both buffers without knowing which of them this rank uses. That is possible if each is
 * a plain array of a predefined type; otherwise it returns false, and has made no query. */
bool ru_locate_plain_arrays(const ru_mpi_call *call, ru_buffer_location found[2]);

/* Open MPI takes a buffer for host memory unless the pointer itself is on the device, and a
 * datatype can put its data far from the pointer. */
bool ru_misleads_mpi(const ru_buffer_use *use, const ru_buffer_location *buffer);
