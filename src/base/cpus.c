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

bool ru_cpus_format(const ru_cpus *set, char *text, size_t size) {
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
    if (!fits)
      return false;
    used += (size_t)length;
    first = next;
  }
  return true;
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

void ru_cpus_format_mask(const ru_cpus *set, char text[RU_CPU_MASK_SIZE]) {
  ru_format(text, RU_CPU_MASK_SIZE, "0x");
  char *end = text + 2;
  for (int first = RU_MAX_CPUS - 4; first >= 0; first -= 4) {
    int digit = 0;
    for (int bit = 0; bit < 4; bit++)
      digit |= ru_cpus_has(set, first + bit) << bit;
    if (digit != 0 || end > text + 2 || first == 0)
      *end++ = "0123456789abcdef"[digit];
  }
  *end = '\0';
}

const char *ru_cpus_parse_mask(const char *text, ru_cpus *set) {
  static const char digits[] = "0123456789ABCDEF";
  *set = (ru_cpus){0};
  if (text[0] == '0' && ru_upper(text[1]) == 'X')
    text += 2;
  for (size_t length = strlen(text), place = 0; place < length; place++) {
    const char *digit = strchr(digits, ru_upper(text[length - 1 - place]));
    if (!digit)
      return "only hexadecimal digits belong in a mask";
    if (digit != digits && place >= RU_MAX_CPUS / 4)
      return "CPU numbers end at 4095";
    for (int bit = 0; bit < 4; bit++)
      if ((digit - digits) & (1 << bit))
        ru_cpus_add(set, (4 * (int)place) + bit);
  }
  return ru_cpus_count(set) > 0 ? NULL : "the mask has no CPU";
}
