#include "report/hardware.h"

#include <string.h>

static void view_parts(ru_part_views *views, const ru_reported_part *parts, int count) {
  for (int p = 0; p < count; p++) {
    views->parts[p] = (runup_part){parts[p].name, parts[p].pci, parts[p].numa};
    views->list[p] = &views->parts[p];
  }
  views->list[count] = NULL;
}

static void view_hardware(ru_hardware_view *view, const ru_hardware *hardware) {
  for (int d = 0; d < hardware->domain_count; d++) {
    view->domains[d] =
        (runup_domain){hardware->domains[d].number, hardware->domains[d].cpus,
                       hardware->domains[d].first_core, hardware->domains[d].core_count};
    view->domain_list[d] = &view->domains[d];
  }
  view->domain_list[hardware->domain_count] = NULL;
  view_parts(&view->gpus, hardware->gpus, hardware->gpu_count);
  view_parts(&view->cards, hardware->cards, hardware->card_count);
  view->hardware = (runup_hardware){view->domain_list, view->gpus.list, view->cards.list};
}

static void insert(ru_hardware *kinds, const ru_hardware *kind) {
  int at = 0;
  while (at < RU_HARDWARE_KINDS && kinds[at].key > kind->key)
    at++;
  if (at == RU_HARDWARE_KINDS || kinds[at].key == kind->key)
    return;
  memmove(&kinds[at + 1], &kinds[at], (size_t)(RU_HARDWARE_KINDS - 1 - at) * sizeof *kinds);
  kinds[at] = *kind;
}

void ru_merge_hardware_kinds(const void *lower, void *higher, size_t bytes) {
  for (size_t i = 0; i < bytes / sizeof(ru_hardware); i++)
    insert(higher, (const ru_hardware *)lower + i);
}

void ru_hardware_kinds_view(ru_hardware_kinds *all) {
  for (int i = 0; i < RU_HARDWARE_KINDS; i++)
    view_hardware(&all->views[i], &all->kinds[i]);
}

const runup_hardware *ru_hardware_kinds_find(const ru_hardware_kinds *all, uint64_t key) {
  for (int i = 0; key && i < RU_HARDWARE_KINDS; i++)
    if (all->kinds[i].key == key)
      return &all->views[i].hardware;
  return NULL;
}
