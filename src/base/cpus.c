#include "base/cpus.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int ru_cpus_next(const ru_cpus *set, int after) {
  for (int cpu = after + 1; cpu < RU_MAX_CPUS; cpu++)
    if (ru_cpus_has(set, cpu))
      return cpu;
  return -1;
}

void ru_cpus_format(const ru_cpus *set, char *text, size_t size) {
  static const char more[] = ",...";
  size_t used = 0;
  text[0] = '\0';
  for (int first = ru_cpus_next(set, -1); first >= 0;) {
    int last = first;
    while (ru_cpus_has(set, last + 1))
      last++;
    int next = ru_cpus_next(set, last);
    char run[32];
    int length = last > first ? snprintf(run, sizeof run, "%s%d-%d", used ? "," : "", first, last)
                              : snprintf(run, sizeof run, "%s%d", used ? "," : "", first);
    bool fits = used + (size_t)length + (next >= 0 ? sizeof more : 1) <= size;
    const char *cut = used ? more : "...";
    snprintf(text + used, size - used, "%s", fits ? run : cut);
    used += (size_t)length;
    first = fits ? next : -1;
  }
}

static const char *skip_blanks(const char *text) {
  return text + strspn(text, " \t\n\v\f\r");
}

static const char *read_cpu(const char **cursor, int *cpu) {
  const char *start = skip_blanks(*cursor);
  if (!isdigit((unsigned char)*start))
    return "a CPU number is missing";
  char *end = NULL;
  long number = strtol(start, &end, 10);
  if (number >= RU_MAX_CPUS)
    return "CPU numbers end at 4095";
  *cpu = (int)number;
  *cursor = skip_blanks(end);
  return NULL;
}

const char *ru_cpus_parse(const char *text, ru_cpus *set) {
  *set = (ru_cpus){0};
  if (!*skip_blanks(text))
    return "it is empty";
  for (;; text++) {
    int first = 0;
    const char *problem = read_cpu(&text, &first);
    int last = first;
    if (!problem && *text == '-') {
      text++;
      problem = read_cpu(&text, &last);
    }
    if (problem)
      return problem;
    if (last < first)
      return "a range runs backwards";
    for (int cpu = first; cpu <= last; cpu++)
      ru_cpus_add(set, cpu);
    if (*text != ',')
      return *text ? "only numbers, '-' and ',' belong in it" : NULL;
  }
}
