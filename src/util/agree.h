/* Small agreements between ranks; each is one collective. */
#pragma once

#include "comm/comm.h"

int ru_largest(ru_group group, int value);
unsigned ru_common_bits(ru_group group, unsigned bits);

/* Joins the ranks' bytes by OR: where one rank fills a part and the rest leave it zero, all get it.
 */
void ru_combine_bytes(ru_group group, void *bytes, size_t size);

static inline bool ru_all(ru_group group, bool value) {
  return ru_common_bits(group, value) != 0;
}

static inline void ru_barrier(ru_group group) {
  (void)ru_all(group, true);
}
