/* Device memory that the check must not free, because MPI would not notice. It lasts as long as
 * the process, and later checks use it again. */
#pragma once

#include <stddef.h>

/* Both speak of plain memory on the calling thread's device. */
void ru_keep_memory(void *memory, size_t bytes);
/* NULL if none of this size is kept. */
void *ru_take_kept_memory(size_t bytes);
