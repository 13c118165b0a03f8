#include "check/trials/pattern.h"

#include <string.h>

ru_pattern ru_pattern_of_rank(uint32_t salt, int rank) {
  return (ru_pattern){.salt = salt, .rank_count = 1, .rank_sum = (uint32_t)rank};
}

static ru_pattern sum_of_first(uint32_t salt, uint64_t ranks, size_t first_word) {
  return (ru_pattern){salt, (uint32_t)ranks, (uint32_t)(ranks * (ranks - 1) / 2), first_word, 0};
}

ru_pattern ru_pattern_expected(uint32_t salt, ru_operation operation, ru_link link, size_t bytes) {
  uint64_t size = (uint64_t)link.comm.size;
  bool is_root = link.comm.rank == 0;
  ru_pattern nothing = {0};
  ru_pattern sum = sum_of_first(salt, size, 0);
  size_t run_words = bytes / sizeof(uint32_t) / size;
  switch (operation) {
  case RUNUP_OP_ALLREDUCE:
  case RUNUP_OP_IALLREDUCE:
  case RU_OP_ALLREDUCE_IN_PLACE:
    return sum;
  case RU_OP_REDUCE:
  case RUNUP_OP_IREDUCE:
    return is_root ? sum : nothing;
  case RU_OP_SCAN:
    return sum_of_first(salt, (uint64_t)link.comm.rank + 1, 0);
  case RU_OP_REDUCE_SCATTER:
  case RU_OP_REDUCE_SCATTER_BLOCK:
    return sum_of_first(salt, size, run_words * (size_t)link.comm.rank);
  case RUNUP_OP_BCAST:
  case RUNUP_OP_IBCAST:
    return is_root ? nothing : ru_pattern_of_rank(salt, 0);
  case RUNUP_OP_ALLTOALL:
  case RU_OP_ALLTOALL_IN_PLACE:
  case RU_OP_IALLTOALL:
    return (ru_pattern){salt, 1, 0, run_words * (size_t)link.comm.rank, run_words};
  default:
    return ru_pattern_of_rank(salt, link.from);
  }
}

/* A word is the sum of a part for its place in a page and a part for the page. So a whole page
 * costs one vector addition, which is what keeps the check cheap. */
enum { PAGE_WORDS = 1024 };

static uint32_t scramble(size_t number, uint32_t salt) {
  uint32_t value = ((uint32_t)number + 1) * 0x9e3779b1U;
  return value ^ (value >> 15) ^ (salt * 0x85ebca6bU);
}

/* Reads a pattern from its start, in pieces that end with a page or a run. */
typedef struct reader {
  const ru_pattern *pattern;
  size_t index;
  uint32_t in_page[PAGE_WORDS]; /* for the rank of this run */
  uint32_t page[PAGE_WORDS];
} reader;

static const uint32_t *read_piece(reader *from, size_t total_bytes, size_t *piece_bytes) {
  const ru_pattern *pattern = from->pattern;
  size_t total_words = total_bytes / sizeof(uint32_t);
  size_t run_words = pattern->run_words > 0 ? pattern->run_words : total_words;
  size_t in_run = from->index % run_words;
  if (in_run == 0) {
    uint32_t rank_sum = pattern->rank_sum + (uint32_t)(from->index / run_words);
    for (size_t i = 0; i < PAGE_WORDS; i++) {
      uint32_t base = scramble(i, pattern->salt);
      /* An odd step gives every rank a different word. */
      from->in_page[i] = pattern->rank_count * base + rank_sum * (base >> 3 | 1U);
    }
  }
  size_t word = pattern->first_word + in_run;
  uint32_t of_page = pattern->rank_count * scramble(PAGE_WORDS + word / PAGE_WORDS, 0);
  for (size_t i = 0; i < PAGE_WORDS; i++)
    from->page[i] = from->in_page[i] + of_page;

  size_t words = PAGE_WORDS - word % PAGE_WORDS;
  if (words > run_words - in_run)
    words = run_words - in_run;
  from->index += words;
  *piece_bytes = words * sizeof(uint32_t);
  return from->page + word % PAGE_WORDS;
}

void ru_pattern_fill(const ru_pattern *pattern, void *target, size_t bytes) {
  reader from = {.pattern = pattern};
  for (size_t at = 0, piece_bytes = 0; at < bytes; at += piece_bytes) {
    const uint32_t *piece = read_piece(&from, bytes, &piece_bytes);
    memcpy((char *)target + at, piece, piece_bytes);
  }
}

static bool is_all(const unsigned char *bytes, size_t count, int value) {
  return count == 0 || (bytes[0] == value && memcmp(bytes, bytes + 1, count - 1) == 0);
}

static bool matches(const ru_pattern *pattern, const unsigned char *received, size_t bytes) {
  reader from = {.pattern = pattern};
  for (size_t at = 0, piece_bytes = 0; at < bytes; at += piece_bytes) {
    const uint32_t *piece = read_piece(&from, bytes, &piece_bytes);
    if (memcmp(received + at, piece, piece_bytes) != 0)
      return false;
  }
  return true;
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
