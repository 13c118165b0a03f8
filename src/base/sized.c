#include "base/sized.h"

#include <string.h>

enum { LARGEST_STRUCT = 4096 };

bool ru_read_sized(void *ours, size_t our_size, const void *theirs) {
  memset(ours, 0, our_size);
  if (!theirs)
    return true;
  size_t their_size = *(const size_t *)theirs;
  if (their_size < sizeof(size_t) || their_size > LARGEST_STRUCT)
    return false;
  for (size_t i = our_size; i < their_size; i++)
    if (((const char *)theirs)[i])
      return false;
  memcpy(ours, theirs, their_size < our_size ? their_size : our_size);
  return true;
}
