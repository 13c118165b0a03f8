#include "report/record.h"

#include <stdlib.h>

static runup_device view_of(const ru_device *device, int ordinal, int count, int sharers,
                            int numa) {
  return (runup_device){.index = ordinal,
                        .count = count,
                        .name = device->name,
                        .uuid = device->uuid,
                        .pci = device->pci,
                        .architecture = device->architecture,
                        .major = device->major,
                        .minor = device->minor,
                        .memory_bytes = device->memory_bytes,
                        .ranks = sharers,
                        .numa = numa,
                        .xnack = device->xnack,
                        .path = device->path,
                        .offload_index = device->path[0] ? device->offload_index : ordinal};
}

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
  view->device = view_of(&record->device, record->binding.ordinal, record->device_count,
                         record->binding.sharers, record->locality.device_numa);
  view->devices[0] = record->binding.ordinal >= 0 ? &view->device : NULL;
  view->devices[1] = NULL;
  view->rank = (runup_rank){.rank = record->rank,
                            .local_rank = record->local_rank,
                            .local_size = record->local_size,
                            .node = record->node,
                            .host = record->host,
                            .cpus = record->cpus,
                            .local_rank_source = record->local_rank_source,
                            .binding = methods[record->binding.method],
                            .bound_before_mpi = record->binding.before_mpi,
                            .device = view->devices[0],
                            .planning = plannings[record->binding.planning],
                            .numa = record->locality.numa,
                            .cores = record->locality.cores,
                            .network_card = record->locality.card,
                            .far = record->locality.far,
                            .devices = view->devices,
                            .memory_domains = record->memory_domains,
                            .card_variables = record->card_variables};
}

void ru_rank_view_add_further(ru_rank_view *view, const ru_rank_record *record,
                              const ru_further_device *further, runup_device *views,
                              const runup_device **list) {
  list[0] = view->rank.device;
  for (int i = 0; i < record->further_count; i++) {
    views[i] = view_of(&further[i].device, further[i].ordinal, record->device_count,
                       further[i].sharers, further[i].numa);
    list[i + 1] = &views[i];
  }
  list[record->further_count + 1] = NULL;
  view->rank.devices = list;
}

bool ru_rank_list_allocate(ru_rank_list *ranks, int count, int further_room) {
  size_t entries = (size_t)count + 1;
  ranks->records = calloc(entries, sizeof *ranks->records);
  ranks->views = calloc(entries, sizeof *ranks->views);
  ranks->list = (const runup_rank **)calloc(entries, sizeof(const runup_rank *));
  ranks->hardware = calloc(1, sizeof *ranks->hardware);
  if (!ranks->records || !ranks->views || !ranks->list || !ranks->hardware)
    return false;
  if (further_room == 0)
    return true;
  size_t all = entries * ((size_t)further_room + 2);
  ranks->further_room = further_room;
  ranks->further = calloc(entries * (size_t)further_room, sizeof *ranks->further);
  ranks->further_views = calloc(all, sizeof *ranks->further_views);
  ranks->device_lists = (const runup_device **)calloc(all, sizeof(const runup_device *));
  return ranks->further && ranks->further_views && ranks->device_lists;
}

void ru_rank_list_finish(ru_rank_list *ranks, int count) {
  ru_hardware_kinds_view(ranks->hardware);
  for (int i = 0; i < count; i++) {
    ru_rank_view_fill(&ranks->views[i], &ranks->records[i]);
    size_t first = (size_t)i * (size_t)ranks->further_room;
    if (ranks->further_room > 0)
      ru_rank_view_add_further(&ranks->views[i], &ranks->records[i], &ranks->further[first],
                               &ranks->further_views[first],
                               &ranks->device_lists[first + (2 * (size_t)i)]);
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
  free(ranks->further);
  free(ranks->further_views);
  free((void *)ranks->device_lists);
  *ranks = (ru_rank_list){0};
}
