/* Spreads MPI's handles, which are small numbers or addresses, over a table. */
#pragma once

#include <stdint.h>

static inline uint64_t ru_hash_of_handle(uint64_t handle, int bits) {
  return (handle * UINT64_C(0x9e3779b97f4a7c15)) >> (64 - bits);
}
