/* Sets of CPUs, by the kernel's numbers. They hold no pointer, so ranks can send them. */
#pragma once

#include <sched.h>
#include <stdbool.h>
#include <stddef.h>

enum { RU_MAX_CPUS = 4096 };

typedef struct {
  cpu_set_t mask[RU_MAX_CPUS / CPU_SETSIZE];
} ru_cpus;

// NOLINTBEGIN(bugprone-macro-parentheses): it declares the variable.
#define RU_EACH_CPU(cpu, set)                                                                      \
  for (int cpu = ru_cpus_next(set, -1); (cpu) >= 0; (cpu) = ru_cpus_next(set, cpu))
// NOLINTEND(bugprone-macro-parentheses)

void ru_cpus_add(ru_cpus *set, int cpu);
void ru_cpus_add_all(ru_cpus *set, const ru_cpus *more);
ru_cpus ru_cpus_common(const ru_cpus *a, const ru_cpus *b);
bool ru_cpus_has(const ru_cpus *set, int cpu);
bool ru_cpus_equal(const ru_cpus *a, const ru_cpus *b);
bool ru_cpus_within(const ru_cpus *part, const ru_cpus *whole);
bool ru_cpus_overlap(const ru_cpus *a, const ru_cpus *b);
int ru_cpus_count(const ru_cpus *set);

/* The first CPU above `after`, or -1. */
int ru_cpus_next(const ru_cpus *set, int after);

/* Writes "0-7,64-71". A list too long for `size` ends in "...". */
void ru_cpus_format(const ru_cpus *set, char *text, size_t size);

/* Reads such a list, with blanks allowed. Returns NULL, or what is wrong with it. */
const char *ru_cpus_parse(const char *text, ru_cpus *set);
