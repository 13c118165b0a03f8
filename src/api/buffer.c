/* Communication buffers, in the memory where they will work. Each call first makes the buffer's
 * device current, since a new thread starts on device 0 and would make a context there. */
#include "api/current_job.h"

#include <stdlib.h>
#include <string.h>

struct runup_buffer {
  char *data;
  size_t bytes;
  int device; /* -1: the memory is from malloc */
  ru_allocation kind;
};

runup_status runup_buffer_create(size_t bytes, runup_buffer **buffer) {
  if (!buffer)
    return ru_fail(RUNUP_ERR_ARGUMENT, "runup_buffer_create: the place for the result is NULL.");
  *buffer = NULL;
  const ru_job *job = ru_started_job();
  if (!job)
    return ru_fail(RUNUP_ERR_STATE, "runup_buffer_create: runup is not started.");
  ru_device_error error = {.text = "malloc failed"};
  if (job->placement.binding.ordinal >= 0 &&
      !ru_device_bind_unless_current(job->placement.binding.ordinal, &error))
    return ru_fail(RUNUP_ERR_DEVICE, "runup_buffer_create: %s.", error.text);

  runup_buffer *made = calloc(1, sizeof *made);
  void *data = NULL;
  if (made) {
    made->bytes = bytes;
    made->device = job->placement.binding.ordinal;
    made->kind = job->results.plain_is_usable ? RU_ALLOCATE_PLAIN : RU_ALLOCATE_PINNED;
    if (made->device < 0)
      data = malloc(bytes ? bytes : 1);
    else if (!ru_device_allocate(made->kind, bytes ? bytes : 1, &data, &error))
      data = NULL;
  }
  if (!data) {
    free(made);
    return ru_fail(RUNUP_ERR_MEMORY, "runup_buffer_create: %zu bytes cannot be had (%s).", bytes,
                   error.text);
  }
  made->data = data;
  *buffer = made;
  return RUNUP_OK;
}

void runup_buffer_destroy(runup_buffer *buffer) {
  if (!buffer)
    return;
  ru_device_error ignored;
  if (buffer->device < 0)
    free(buffer->data);
  else if (ru_device_bind_unless_current(buffer->device, &ignored))
    ru_device_release(buffer->kind, buffer->data);
  free(buffer);
}

void *runup_buffer_data(const runup_buffer *buffer) {
  return buffer ? buffer->data : NULL;
}

int runup_buffer_on_device(const runup_buffer *buffer) {
  return buffer && buffer->device >= 0 && buffer->kind == RU_ALLOCATE_PLAIN;
}

static bool fits(const char *caller, const runup_buffer *buffer, size_t offset, const void *other,
                 size_t bytes) {
  if (!buffer || (!other && bytes > 0))
    ru_fail(RUNUP_ERR_ARGUMENT, "%s: a pointer is NULL.", caller);
  else if (offset > buffer->bytes || bytes > buffer->bytes - offset)
    ru_fail(RUNUP_ERR_ARGUMENT, "%s: %zu bytes at offset %zu do not fit a buffer of %zu.", caller,
            bytes, offset, buffer->bytes);
  else
    return true;
  return false;
}

static runup_status copy(const char *caller, const runup_buffer *buffer, void *target,
                         const void *source, size_t bytes) {
  ru_device_error error = {0};
  if (bytes == 0)
    return RUNUP_OK;
  if (buffer->device < 0)
    memmove(target, source, bytes);
  else if (!ru_device_bind_unless_current(buffer->device, &error) ||
           !ru_device_copy(target, source, bytes, &error))
    return ru_fail(RUNUP_ERR_DEVICE, "%s: %s.", caller, error.text);
  return RUNUP_OK;
}

runup_status runup_buffer_copy_in(runup_buffer *buffer, size_t offset, const void *source,
                                  size_t bytes) {
  if (!fits(__func__, buffer, offset, source, bytes))
    return RUNUP_ERR_ARGUMENT;
  return copy(__func__, buffer, buffer->data + offset, source, bytes);
}

runup_status runup_buffer_copy_out(const runup_buffer *buffer, size_t offset, void *target,
                                   size_t bytes) {
  if (!fits(__func__, buffer, offset, target, bytes))
    return RUNUP_ERR_ARGUMENT;
  return copy(__func__, buffer, target, buffer->data + offset, bytes);
}
