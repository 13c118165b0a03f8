/* The bytes that a transfer sends, and the comparison with those that arrive. */
#pragma once

#include "check/results.h"

#include <stdint.h>

enum { RU_GUARD_BYTES_AFTER = 4096 };

/* The byte that surrounds a target. It differs between ranks, or an MPI that has both addresses
 * wrong could copy one rank's guard bytes over another's unnoticed. The modulus is prime, so that
 * it is unlikely to be the distance between two ranks that exchange. */
static inline int ru_guard_byte(int rank) {
  return 0x80 + rank % 127;
}

/* 32-bit words that depend on the transfer, their position and the rank. They are linear in the
 * rank, so the sum of any number of ranks' words is a pattern too. */
typedef struct ru_pattern {
  uint32_t salt;
  uint32_t rank_count, rank_sum;
  size_t first_word;
  /* Alltoall: each run of this many words comes from the next rank. 0: there is one run. */
  size_t run_words;
} ru_pattern;

ru_pattern ru_pattern_of_rank(uint32_t salt, int rank);

/* What a rank must receive, where each sends so many bytes. A rank_count of 0 means nothing. */
ru_pattern ru_pattern_expected(uint32_t salt, ru_operation operation, ru_link link, size_t bytes);

/* bytes is a multiple of 4, and of the runs. */
void ru_pattern_fill(const ru_pattern *pattern, void *target, size_t bytes);

/* The region was all guard bytes: offset of them, the target, and RU_GUARD_BYTES_AFTER more. */
ru_cause ru_pattern_judge(const ru_pattern *pattern, const unsigned char *region, size_t offset,
                          size_t bytes, int guard);
