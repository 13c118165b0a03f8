#include "check/pattern.h"

#include <string.h>

ru_pattern ru_pattern_of_rank(uint32_t salt, int rank) {
  return (ru_pattern){.salt = salt, .rank_count = 1, .rank_sum = (uint32_t)rank};
}

ru_pattern ru_pattern_expected(uint32_t salt, runup_operation operation, ru_link link,
                               size_t bytes) {
  uint64_t size = (uint64_t)link.group.size;
  bool is_root = link.group.rank == 0;
  ru_pattern nothing = {0};
  ru_pattern sum = {salt, (uint32_t)size, (uint32_t)(size * (size - 1) / 2), 0, 0};
  size_t run_words = bytes / sizeof(uint32_t) / size;
  switch (operation) {
  case RUNUP_OP_ALLREDUCE:
  case RUNUP_OP_IALLREDUCE:
    return sum;
  case RUNUP_OP_IREDUCE:
    return is_root ? sum : nothing;
  case RUNUP_OP_BCAST:
  case RUNUP_OP_IBCAST:
    return is_root ? nothing : ru_pattern_of_rank(salt, 0);
  case RUNUP_OP_ALLTOALL:
    return (ru_pattern){salt, 1, 0, run_words * (size_t)link.group.rank, run_words};
  default:
    return ru_pattern_of_rank(salt, link.from);
  }
}

static uint32_t word_at(const ru_pattern *pattern, size_t index) {
  uint32_t rank_sum = pattern->rank_sum;
  if (pattern->run_words > 0) {
    rank_sum += (uint32_t)(index / pattern->run_words);
    index %= pattern->run_words;
  }
  uint32_t base = ((uint32_t)(pattern->first_word + index) + 1) * 0x9e3779b1U;
  base ^= (base >> 15) ^ (pattern->salt * 0x85ebca6bU);
  /* An odd step gives every rank a different word. */
  return pattern->rank_count * base + rank_sum * (base >> 3 | 1U);
}

void ru_pattern_fill(const ru_pattern *pattern, void *target, size_t bytes) {
  const ru_pattern own = *pattern; /* a copy that the stores cannot alias */
  for (size_t index = 0; index < bytes / sizeof(uint32_t); index++) {
    uint32_t word = word_at(&own, index);
    memcpy((char *)target + index * sizeof word, &word, sizeof word);
  }
}

static bool is_all(const unsigned char *bytes, size_t count, int value) {
  return count == 0 || (bytes[0] == value && memcmp(bytes, bytes + 1, count - 1) == 0);
}

static bool matches(const ru_pattern *pattern, const unsigned char *received, size_t bytes) {
  uint32_t difference = 0;
  for (size_t index = 0; index < bytes / sizeof(uint32_t); index++) {
    uint32_t word;
    memcpy(&word, received + index * sizeof word, sizeof word);
    difference |= word ^ word_at(pattern, index);
  }
  return difference == 0;
}

ru_cause ru_pattern_judge(const ru_pattern *pattern, const unsigned char *region, size_t offset,
                          size_t bytes, int guard) {
  const unsigned char *received = region + offset;
  if (!is_all(region, offset, guard) || !is_all(received + bytes, RU_GUARD_BYTES_AFTER, guard))
    return RU_CAUSE_GUARD_OVERWRITTEN;
  if (pattern->rank_count == 0 || matches(pattern, received, bytes))
    return RU_CAUSE_NONE;
  if (is_all(received, bytes, guard))
    return RU_CAUSE_NOTHING_ARRIVED;
  return is_all(received, bytes, 0) ? RU_CAUSE_ZEROS : RU_CAUSE_WRONG_DATA;
}
