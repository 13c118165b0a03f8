/* Sets of CPUs, by the kernel's numbers. They hold no pointer, so ranks can send them. */
#pragma once

#include "base/text.h"

#include <sched.h>

enum { RU_MAX_CPUS = 4096 };

typedef struct {
  cpu_set_t mask[RU_MAX_CPUS / CPU_SETSIZE];
} ru_cpus;

// NOLINTBEGIN(bugprone-macro-parentheses): it declares the variable.
#define RU_EACH_CPU(cpu, set)                                                                      \
  for (int cpu = ru_cpus_next(set, -1); (cpu) >= 0; (cpu) = ru_cpus_next(set, cpu))
// NOLINTEND(bugprone-macro-parentheses)

static inline void ru_cpus_add(ru_cpus *set, int cpu) {
  CPU_SET_S((size_t)cpu, sizeof *set, set->mask);
}

static inline void ru_cpus_add_all(ru_cpus *set, const ru_cpus *more) {
  CPU_OR_S(sizeof *set, set->mask, set->mask, more->mask);
}

static inline ru_cpus ru_cpus_common(const ru_cpus *a, const ru_cpus *b) {
  ru_cpus common;
  CPU_AND_S(sizeof common, common.mask, a->mask, b->mask);
  return common;
}

static inline bool ru_cpus_has(const ru_cpus *set, int cpu) {
  return CPU_ISSET_S((size_t)cpu, sizeof *set, set->mask);
}

static inline bool ru_cpus_equal(const ru_cpus *a, const ru_cpus *b) {
  return CPU_EQUAL_S(sizeof *a, a->mask, b->mask);
}

static inline int ru_cpus_count(const ru_cpus *set) {
  return CPU_COUNT_S(sizeof *set, set->mask);
}

static inline bool ru_cpus_within(const ru_cpus *part, const ru_cpus *whole) {
  ru_cpus common = ru_cpus_common(part, whole);
  return ru_cpus_equal(&common, part);
}

static inline bool ru_cpus_overlap(const ru_cpus *a, const ru_cpus *b) {
  ru_cpus common = ru_cpus_common(a, b);
  return ru_cpus_count(&common) > 0;
}

/* The first CPU above `after`, or -1. */
int ru_cpus_next(const ru_cpus *set, int after);

/* Writes "0-7,64-71". A list too long for `size` ends in "...", and gives false. */
bool ru_cpus_format(const ru_cpus *set, char *text, size_t size);

static inline ru_text ru_cpus_to_text(const ru_cpus *set) {
  ru_text list;
  ru_cpus_format(set, list.text, sizeof list.text);
  return list;
}

/* Reads such a list, with blanks allowed. Returns NULL, or what is wrong with it. */
const char *ru_cpus_parse(const char *text, ru_cpus *set);

/* Room for any list uncut, and for any mask. */
enum { RU_WHOLE_CPU_LIST_SIZE = 5 * RU_MAX_CPUS, RU_CPU_MASK_SIZE = (RU_MAX_CPUS / 4) + 3 };

/* Writes a hexadecimal mask: "0xfe" for CPUs 1 to 7. */
void ru_cpus_format_mask(const ru_cpus *set, char text[RU_CPU_MASK_SIZE]);

/* Reads such a mask, with or without "0x". Returns NULL, or what is wrong with it. */
const char *ru_cpus_parse_mask(const char *text, ru_cpus *set);
