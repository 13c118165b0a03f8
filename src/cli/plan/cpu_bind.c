#include "cli/plan/cpu_bind.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef const char *entry_reader(const char *text, ru_cpus *numbers);
static entry_reader read_number;

typedef struct {
  const char *names;
  bind_form form;
  entry_reader *read; /* NULL if it takes no entries */
} known_form;

static const known_form forms[] = {{"mask_cpu,maskcpu", BIND_CPU_ENTRIES, ru_cpus_parse_mask},
                                   {"map_cpu,mapcpu", BIND_CPU_ENTRIES, read_number},
                                   {"mask_ldom,maskldom", BIND_DOMAIN_ENTRIES, ru_cpus_parse_mask},
                                   {"map_ldom,mapldom", BIND_DOMAIN_ENTRIES, read_number},
                                   {"rank_ldom", BIND_DOMAIN_BY_RANK, NULL},
                                   {"threads,thread", BIND_THREADS, NULL},
                                   {"cores,core", BIND_CORES, NULL},
                                   {"ldoms,ldom", BIND_DOMAINS, NULL},
                                   {"sockets,socket", BIND_SOCKETS, NULL},
                                   {"none,no", BIND_NONE, NULL},
                                   {"list", BIND_PLAIN_LISTS, NULL},
                                   {"depth", BIND_PALS_DEPTH, NULL}};

static const char blanks[] = " \t\n\v\f\r";

static char *trim(char *text) {
  text += strspn(text, blanks);
  text[ru_trim(text).length] = '\0';
  return text;
}

static char *skip_option_name(char *text) {
  size_t length = strcspn(text, "= \t");
  if (!ru_span_is_one_of((ru_span){text, length}, "--cpu-bind,--cpu_bind"))
    return text;
  text += length + strspn(text + length, blanks);
  return text + (*text == '=');
}

static const char *read_number(const char *text, ru_cpus *numbers) {
  bool is_hex = text[0] == '0' && ru_upper(text[1]) == 'X';
  const char *digits = is_hex ? text + 2 : text;
  if (!*digits || digits[strspn(digits, is_hex ? "0123456789abcdefABCDEF" : "0123456789")])
    return "map_cpu and map_ldom take one number for each rank";
  long number = strtol(digits, NULL, is_hex ? 16 : 10);
  if (number >= RU_MAX_CPUS)
    return "the numbers end at 4095";
  *numbers = (ru_cpus){0};
  ru_cpus_add(numbers, (int)number);
  return NULL;
}

/* Returns NULL, or what is wrong. */
static const char *read_entry(char *entry, entry_reader *read, cpu_bind *bind) {
  if (!read)
    return "this binding takes no list";
  const char *value = trim(strsep(&entry, "*"));
  int repeats = 1;
  if (entry && (!ru_parse_count(ru_trim(entry), &repeats) || repeats < 1))
    return "a count from 1 must follow the '*'";
  ru_cpus numbers;
  const char *problem = read(value, &numbers);
  if (problem)
    return problem;
  if (repeats > BIND_MAX_ENTRIES - bind->count)
    return "a list has at most 4096 entries";
  while (repeats-- > 0)
    bind->at[bind->count++] = numbers;
  return NULL;
}

static bool refuse(cpu_bind *bind, ru_span word, const char *why) {
  RU_FORMAT_PRINTABLE(bind->problem, "\"%.*s\" is bad: %s", RU_QUOTE(word), why);
  return false;
}

static bool changes_nothing(ru_span word) {
  return word.length == 0 || ru_span_is_one_of(word, "v,verbose,q,quiet");
}

static bool read_entries(char *rest, entry_reader *read, cpu_bind *bind) {
  while (rest) {
    char *entry = trim(strsep(&rest, ","));
    ru_text whole = ru_printable(entry);
    const char *problem = changes_nothing(ru_trim(entry)) ? NULL : read_entry(entry, read, bind);
    if (problem)
      return refuse(bind, ru_trim(whole.text), problem);
  }
  if (read && bind->count == 0)
    RU_FORMAT(bind->problem, "the list is empty");
  return !bind->problem[0];
}

bool cpu_bind_read(char *text, bool is_for_pals, cpu_bind *bind) {
  /* Text that is copied from a job script may bring its quotes and its continued lines along. */
  for (char *mark = text; (mark = strpbrk(mark, "\"'\\"));)
    *mark = ' ';
  text = trim(text);
  bind->form = BIND_PLAIN_LISTS;
  bind->lists = text;
  bind->count = 0;
  bind->problem[0] = '\0';
  if (!isalpha((unsigned char)text[strspn(text, "0123456789")]) && !ru_starts_with(text, "--"))
    return true;

  char *rest = skip_option_name(text);
  ru_span name = ru_trim(strsep(&rest, ",:="));
  while (rest && changes_nothing(name))
    name = ru_trim(strsep(&rest, ",:="));
  for (const known_form *known = forms; known < forms + RU_COUNT(forms); known++) {
    if (!ru_span_is_one_of(name, known->names))
      continue;
    bind->form = is_for_pals && ru_span_is(name, "core") ? BIND_PALS_CORE : known->form;
    bind->lists = rest ? rest : strchr(name.start, '\0');
    return bind->form == BIND_PLAIN_LISTS || read_entries(rest, known->read, bind);
  }
  return refuse(bind, name,
                "the bindings are mask_cpu:, map_cpu:, mask_ldom:, map_ldom:, list:, rank_ldom, "
                "threads, cores, ldoms, sockets, depth and none");
}
