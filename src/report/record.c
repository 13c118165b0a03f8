#include "report/record.h"

#include <stdlib.h>

void ru_rank_view_fill(ru_rank_view *view, const ru_rank_record *record) {
  static const char *const methods[] = {[RU_UNBOUND] = "none",
                                        [RU_BY_KOKKOS] = "kokkos",
                                        [RU_BY_MAP] = "map",
                                        [RU_BY_PROGRAM] = "program",
                                        [RU_BY_ONLY_DEVICE] = "only-device",
                                        [RU_BY_LOCAL_RANK] = "local-rank",
                                        [RU_BY_PLAN] = "planned"};
  static const char *const plannings[] = {
      [RU_NOT_PLANNED] = "none", [RU_PLANNED_AT_MEETING] = "meeting", [RU_PLANNED_BY_MPI] = "mpi"};
  const ru_device *device = &record->device;
  view->device = (runup_device){.index = record->binding.ordinal,
                                .count = record->device_count,
                                .name = device->name,
                                .uuid = device->uuid,
                                .pci = device->pci,
                                .architecture = device->architecture,
                                .major = device->major,
                                .minor = device->minor,
                                .memory_bytes = device->memory_bytes,
                                .ranks = record->binding.sharers,
                                .numa = record->locality.device_numa,
                                .xnack = device->xnack};
  view->rank = (runup_rank){.rank = record->rank,
                            .local_rank = record->local_rank,
                            .local_size = record->local_size,
                            .node = record->node,
                            .host = record->host,
                            .cpus = record->cpus,
                            .local_rank_source = record->local_rank_source,
                            .binding = methods[record->binding.method],
                            .bound_before_mpi = record->binding.before_mpi,
                            .device = record->binding.ordinal >= 0 ? &view->device : NULL,
                            .planning = plannings[record->binding.planning],
                            .numa = record->locality.numa,
                            .cores = record->locality.cores,
                            .network_card = record->locality.card,
                            .far = record->locality.far};
}

bool ru_rank_list_allocate(ru_rank_list *ranks, int count) {
  size_t room = (size_t)count + 1;
  ranks->records = calloc(room, sizeof *ranks->records);
  ranks->views = calloc(room, sizeof *ranks->views);
  ranks->list = (const runup_rank **)calloc(room, sizeof(const runup_rank *));
  ranks->hardware = calloc(1, sizeof *ranks->hardware);
  return ranks->records && ranks->views && ranks->list && ranks->hardware;
}

void ru_rank_list_finish(ru_rank_list *ranks, int count) {
  ru_hardware_kinds_view(ranks->hardware);
  for (int i = 0; i < count; i++) {
    ru_rank_view_fill(&ranks->views[i], &ranks->records[i]);
    ranks->views[i].rank.hardware =
        ru_hardware_kinds_find(ranks->hardware, ranks->records[i].locality.hardware_key);
    ranks->list[i] = &ranks->views[i].rank;
  }
}

void ru_rank_list_free(ru_rank_list *ranks) {
  free(ranks->records);
  free(ranks->views);
  free((void *)ranks->list);
  free(ranks->hardware);
  *ranks = (ru_rank_list){0};
}
