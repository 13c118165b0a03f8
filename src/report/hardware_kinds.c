#include "report/hardware_kinds.h"

#include <string.h>

static void insert(ru_hardware *kinds, const ru_hardware *kind) {
  int at = 0;
  while (at < RU_HARDWARE_KINDS && kinds[at].key > kind->key)
    at++;
  if (at == RU_HARDWARE_KINDS || kinds[at].key == kind->key)
    return;
  memmove(&kinds[at + 1], &kinds[at], (size_t)(RU_HARDWARE_KINDS - 1 - at) * sizeof *kinds);
  kinds[at] = *kind;
}

static void merge_kinds(const void *lower, void *higher, size_t bytes) {
  for (size_t i = 0; i < bytes / sizeof(ru_hardware); i++)
    insert(higher, (const ru_hardware *)lower + i);
}

void ru_hardware_kinds_collect(ru_hardware_kinds *all, ru_group job, const ru_layout *layout) {
  memset(all->kinds, 0, sizeof all->kinds);
  ru_hardware_fill(&all->kinds[0], layout);
  ru_comm_reduce(job, all->kinds, sizeof all->kinds, merge_kinds);
  for (int i = 0; i < RU_HARDWARE_KINDS; i++)
    ru_hardware_view_fill(&all->views[i], &all->kinds[i]);
}

const runup_hardware *ru_hardware_kinds_find(const ru_hardware_kinds *all, uint64_t key) {
  for (int i = 0; key && i < RU_HARDWARE_KINDS; i++)
    if (all->kinds[i].key == key)
      return &all->views[i].hardware;
  return NULL;
}
