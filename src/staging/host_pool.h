/* The host memory that MPI gets. It is pinned and used again, since pinning takes far longer than a
 * copy. Past a limit it is ordinary memory, with which copies are slower and just as right. */
#pragma once

#include "device/device.h"

typedef struct ru_host_buffer {
  char *bytes;    /* aligned to 64, and at least as many */
  int size_class; /* -1 for ordinary memory */
  struct ru_host_buffer *next;
} ru_host_buffer;

/* The first takes idle memory of the right size. The second pins more if it has a visit and can.
 * Both give NULL if they fail, and the third accepts that. */
ru_host_buffer *ru_pool_take_idle(size_t bytes);
ru_host_buffer *ru_pool_take_new(size_t bytes, const ru_device_visit *visit);
void ru_pool_return(ru_host_buffer *buffer);

/* A reset of a device unpins what was pinned through it. */
void ru_pool_pin_again(const ru_device_visit *visit);
