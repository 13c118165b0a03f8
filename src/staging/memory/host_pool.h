/* The host memory that MPI gets. It is pinned and used again, since pinning takes far longer than a
 * copy. Past a limit it is ordinary memory, with which copies are slower and just as right. */
#pragma once

#include "device/device.h"

typedef struct ru_host_buffer {
  char *bytes;    /* aligned to 64, and at least as many */
  int size_class; /* -1 for ordinary memory */
  size_t mapped;  /* the bytes of that */
  struct ru_host_buffer *next;
} ru_host_buffer;

/* NULL if none of the right size is idle. */
ru_host_buffer *ru_pool_take_idle(size_t bytes);

/* With a `scope` it first tries to pin more memory. NULL if even ordinary memory has run out. */
ru_host_buffer *ru_pool_take_new(size_t bytes, const ru_device_scope *scope);

/* Accepts NULL. */
void ru_pool_return(ru_host_buffer *buffer);

/* A reset of a device unpins what was pinned through it. */
void ru_pool_pin_again(const ru_device_scope *scope);
