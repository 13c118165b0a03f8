#include "core.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char host_name[SIM_TEXT];

static void read_host_name(void) {
  gethostname(host_name, sizeof host_name - 1);
}

const char *sim_host_name(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, read_host_name);
  return host_name;
}

static const char *world_rank(void) {
  static const char *const names[] = {"PMIX_RANK", "PMI_RANK", "OMPI_COMM_WORLD_RANK",
                                      "SLURM_PROCID"};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
    const char *rank = getenv(names[i]);
    if (rank)
      return rank;
  }
  return "0";
}

static const char *qualified(const char *name, const char *joint, const char *qualifier) {
  char full[2 * SIM_TEXT];
  snprintf(full, sizeof full, "%s%s%s", name, joint, qualifier);
  return getenv(full);
}

const char *sim_setting(const char *name) {
  const char *value = qualified(name, "_RANK", world_rank());
  if (!value)
    value = qualified(name, "_ON_", sim_host_name());
  return value ? value : getenv(name);
}

long sim_number(const char *name, long fallback) {
  const char *text = sim_setting(name);
  if (!text)
    return fallback;
  char *end = NULL;
  long value = strtol(text, &end, 10);
  if (end == text || *end)
    sim_die("not a number", name);
  return value;
}

bool sim_list_entry(const char *list, int index, char entry[SIM_TEXT]) {
  for (; list && index > 0; index--) {
    list = strchr(list, ',');
    list = list ? list + 1 : NULL;
  }
  if (!list)
    return false;
  snprintf(entry, SIM_TEXT, "%.*s", (int)strcspn(list, ","), list);
  return true;
}

void sim_die(const char *reason, const char *detail) {
  fprintf(stderr, "sim: %s: %s\n", reason, detail);
  abort();
}
