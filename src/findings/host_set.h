/* Any number of hosts in a fixed size: the first few ranges of names that differ by a number. */
#pragma once

#include "base/system.h"
#include "base/text.h"

enum { RU_HOST_RANGES = 12 };

typedef struct ru_host_range {
  char stem[RU_HOST_NAME_SIZE]; /* the name without its number */
  int at, digits;               /* where the number goes; no digits if the name has none */
  int first, last;
} ru_host_range;

typedef struct ru_host_set {
  int range_count;
  bool is_cut;
  ru_host_range ranges[RU_HOST_RANGES];
} ru_host_set;

static inline ru_text ru_host_in(const ru_host_range *range, int number) {
  ru_text name;
  RU_FORMAT(name.text, "%.*s%.*d%s", range->at, range->stem, range->digits, number,
            range->stem + range->at);
  return name;
}

void ru_host_set_add(ru_host_set *set, const char *name);
void ru_host_set_add_all(ru_host_set *set, const ru_host_set *more);

/* Of those that it has kept. */
int ru_host_set_count(const ru_host_set *set);

/* Whether its text names every host. */
bool ru_host_set_is_whole(const ru_host_set *set);

/* As Slurm writes it: "login,node[01-03,07]", with ",..." if there are more. */
ru_text ru_host_set_to_text(const ru_host_set *set);
