/* Reads the public structs that start with their size. The caller may have been compiled against
 * an older or a newer release, in which the struct is shorter or longer. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Copies the caller's struct into ours, with zero for the fields that it lacks; NULL gives all
 * zeros. False, and all zeros, if its size is impossible or it sets a field of a later release. */
bool ru_read_sized(void *ours, size_t our_size, const void *theirs);
