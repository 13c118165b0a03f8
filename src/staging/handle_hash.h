/* Spreads MPI's handles, which are small numbers or addresses, over a table. */
#pragma once

#include <stdint.h>

/* With one multiplication alone, handles at certain equal distances crowd into a few places. */
static inline uint64_t ru_hash_of_handle(uint64_t handle, int bits) {
  const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
  uint64_t mixed = handle * golden_ratio;
  return ((mixed ^ (mixed >> 32)) * golden_ratio) >> (64 - bits);
}
