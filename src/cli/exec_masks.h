/* The visibility mask with which a program finds its rank's device. */
#pragma once

#include <stdbool.h>

enum { EXEC_MASK_SIZE = 8192 };

typedef struct exec_view {
  /* The masks that are set, or NULL. `driver` is CUDA_VISIBLE_DEVICES or ROCR_VISIBLE_DEVICES;
   * `runtime` is HIP's, and counts within what `driver` leaves. */
  const char *driver, *runtime;
  int count;   /* devices that they leave */
  int planned; /* the rank's, among those */
} exec_view;

/* Writes a driver mask that replaces both. It shows the planned device alone, or with keep_peers
 * all of them, in the same cyclic order but with the planned one at `position`. False if the masks
 * do not explain the count, or the result is too long. */
bool exec_compose_mask(const exec_view *view, bool keep_peers, int position,
                       char mask[EXEC_MASK_SIZE]);
