/* Starting the GPU runtime, and saying why it cannot be used. */
#pragma once

#include "startup/job.h"

/* Lists the devices and makes no context. False if MPI_Init would now die. */
bool ru_gpu_start(ru_job *job);

/* An error where a GPU is required, else a warning. `what` says what could not be done.
 * A NULL remedy is the usual one for the error. */
void ru_gpu_raise(ru_job *job, ru_finding_id id, const char *what, const ru_device_error *error,
                  const char *own_remedy);

/* Appends ' NAME="value"' for each variable that hides devices. False if none is set. */
bool ru_append_masks(char *text, size_t capacity);
