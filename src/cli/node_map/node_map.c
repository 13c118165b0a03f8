#include "cli/node_map/node_map.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* One node's ranks in local order, and how many nodes have its layout. */
typedef struct node {
  const runup_rank **ranks;
  int rank_count;
  int alike;
  bool has_far_pair;
} node;

static int order(long a, long b) {
  return (a > b) - (a < b);
}

static int by_node_and_local_rank(const void *a, const void *b) {
  const runup_rank *first = *(const runup_rank *const *)a;
  const runup_rank *second = *(const runup_rank *const *)b;
  return first->node != second->node ? order(first->node, second->node)
                                     : order(first->local_rank, second->local_rank);
}

/* Zero for ranks that belong in one row. */
static int compare_places(const runup_rank *a, const runup_rank *b) {
  if (a->numa != b->numa || a->far != b->far)
    return a->numa != b->numa ? order(a->numa, b->numa) : order(a->far, b->far);
  for (int d = 0; a->devices[d] || b->devices[d]; d++) {
    if (!a->devices[d] || !b->devices[d])
      return a->devices[d] ? 1 : -1;
    int difference = order(a->devices[d]->index, b->devices[d]->index);
    if (!difference)
      difference = strcmp(a->devices[d]->pci, b->devices[d]->pci);
    if (difference)
      return difference;
  }
  return a->device ? strcmp(a->network_card, b->network_card) : 0;
}

static int compare_devices(const runup_device *a, const runup_device *b) {
  if (a->ranks != b->ranks || a->count != b->count)
    return a->ranks != b->ranks ? order(a->ranks, b->ranks) : order(a->count, b->count);
  /* Whole GiB, since the runtime's figure varies a little between like cards. */
  int difference = order((long)(a->memory_bytes >> 30), (long)(b->memory_bytes >> 30));
  return difference ? difference : strcmp(a->name, b->name);
}

static int compare_nodes(const node *a, const node *b) {
  int difference = order(a->rank_count, b->rank_count);
  if (!difference)
    difference = order((long)a->ranks[0]->hardware, (long)b->ranks[0]->hardware);
  for (int r = 0; !difference && r < a->rank_count; r++) {
    difference = compare_places(a->ranks[r], b->ranks[r]);
    if (!difference)
      difference = strcmp(a->ranks[r]->cpus, b->ranks[r]->cpus);
    for (int d = 0; !difference && a->ranks[r]->devices[d]; d++)
      difference = compare_devices(a->ranks[r]->devices[d], b->ranks[r]->devices[d]);
  }
  return difference;
}

static int by_number(const node *a, const node *b) {
  return order(a->ranks[0]->node, b->ranks[0]->node);
}

static int by_likeness(const void *a, const void *b) {
  int difference = compare_nodes(a, b);
  return difference ? difference : by_number(a, b);
}

static int by_count(const void *a, const void *b) {
  int difference = order(((const node *)b)->alike, ((const node *)a)->alike);
  return difference ? difference : by_number(a, b);
}

static int by_trouble(const void *a, const void *b) {
  int difference = order(((const node *)b)->has_far_pair, ((const node *)a)->has_far_pair);
  return difference ? difference : by_count(a, b);
}

static int list_nodes(const runup_rank **ranks, int rank_count, node *nodes) {
  qsort((void *)ranks, (size_t)rank_count, sizeof(const runup_rank *), by_node_and_local_rank);
  int count = 0;
  for (int r = 0; r < rank_count; r++) {
    if (r == 0 || ranks[r]->node != ranks[r - 1]->node)
      nodes[count++] = (node){.ranks = &ranks[r], .alike = 1};
    nodes[count - 1].rank_count++;
    nodes[count - 1].has_far_pair |= ranks[r]->far != 0;
  }
  return count;
}

/* Keeps the first node of each kind, and returns how many kinds there are. */
static int fold(node *nodes, int node_count) {
  qsort(nodes, (size_t)node_count, sizeof *nodes, by_likeness);
  int kinds = 0;
  for (int n = 0; n < node_count; n++) {
    if (kinds > 0 && compare_nodes(&nodes[kinds - 1], &nodes[n]) == 0)
      nodes[kinds - 1].alike++;
    else
      nodes[kinds++] = nodes[n];
  }
  qsort(nodes, (size_t)kinds, sizeof *nodes, by_count);
  if (kinds > 1)
    qsort(nodes + 1, (size_t)kinds - 1, sizeof *nodes, by_trouble);
  return kinds;
}

/* A partition's PCI id differs from its GPU's in the function digit at most. */
const runup_part *map_gpu_of(const map_kind *kind, const runup_device *device) {
  const runup_part *found = NULL;
  for (const runup_part *const *gpu = kind->hardware->gpus; *gpu; gpu++)
    if (strcmp((*gpu)->pci, device->pci) == 0 ||
        (!found && strncmp((*gpu)->pci, device->pci, strcspn((*gpu)->pci, ".")) == 0))
      found = *gpu;
  return found;
}

static void add_to_row(map_row *row, const runup_rank *rank) {
  int first = row->first->rank;
  int latest = rank->rank;
  if (++row->rank_count == 1)
    RU_FORMAT(row->label, "rank %d", first);
  else if (latest - first + 1 == row->rank_count)
    RU_FORMAT(row->label, "ranks %d-%d", first, latest);
  else if (row->rank_count == 2)
    RU_FORMAT(row->label, "ranks %d,%d", first, latest);
  else if (row->rank_count == 3)
    RU_FORMAT(row->label, "ranks %d%c%d,%d", first, row->last_rank == first + 1 ? '-' : ',',
              row->last_rank, latest);
  else
    RU_FORMAT(row->label, "%d ranks", row->rank_count);
  row->last_rank = latest;
  ru_cpus cores;
  (void)ru_cpus_parse(rank->cores, &cores); /* a list that was cut short gives what it has */
  ru_cpus_add_all(&row->cores, &cores);
}

/* The slices of one GPU may differ in their UUID alone. */
static bool belongs_in(const map_row *row, const runup_rank *rank) {
  return compare_places(row->first, rank) == 0 &&
         (!rank->device || strcmp(row->first->device->uuid, rank->device->uuid) == 0);
}

static void make_rows(map_kind *kind, const node *example) {
  for (int r = 0; r < example->rank_count; r++) {
    const runup_rank *rank = example->ranks[r];
    int at = 0;
    while (at < kind->row_count && !belongs_in(&kind->rows[at], rank))
      at++;
    if (at == kind->row_count)
      kind->rows[kind->row_count++].first = rank;
    add_to_row(&kind->rows[at], rank);
  }
}

static void make_bands(map_kind *kind) {
  int all_cores = 0;
  for (const runup_domain *const *domain = kind->hardware->domains; *domain; domain++) {
    const runup_domain *d = *domain;
    kind->bands[kind->band_count++] = (map_band){d->number, d->cpus, d->first_core, d->core_count};
    all_cores += d->core_count;
  }
  kind->bands[kind->band_count++] = (map_band){-1, "", 0, all_cores};
}

static void make_title(map_kind *kind, const node *example) {
  int gpus = 0;
  int used = 0;
  for (; kind->hardware->gpus[gpus]; gpus++)
    used += map_device_in_use(kind, kind->hardware->gpus[gpus]) != NULL;
  char alike[40] = "";
  char usage[40] = "";
  /* It says no more, since the map does not know the nodes' drivers, libraries or memory. */
  if (example->alike > 1)
    RU_FORMAT(alike, " and %d more with this layout", example->alike - 1);
  if (gpus > 0)
    RU_FORMAT(usage, " on %d of %d GPU%s", used, gpus, gpus == 1 ? "" : "s");
  RU_FORMAT_PRINTABLE(kind->title, "%.60s%s: %d rank%s%s", example->ranks[0]->host, alike,
                      example->rank_count, example->rank_count == 1 ? "" : "s",
                      usage); /* the name may have been cut inside a character */
}

static bool make_kind(map_kind *kind, const node *example) {
  static const runup_domain *const no_domains[] = {NULL};
  static const runup_part *const no_parts[] = {NULL};
  static const runup_hardware unknown = {no_domains, no_parts, no_parts};
  const runup_hardware *hardware = example->ranks[0]->hardware;
  *kind = (map_kind){hardware ? hardware : &unknown, .node_count = example->alike};
  size_t domains = 0;
  while (kind->hardware->domains[domains])
    domains++;
  kind->rows = calloc((size_t)example->rank_count, sizeof *kind->rows);
  kind->bands = calloc(domains + 1, sizeof *kind->bands);
  if (!kind->rows || !kind->bands)
    return false;
  make_rows(kind, example);
  make_bands(kind);
  make_title(kind, example);
  return true;
}

bool node_map_create(const runup_rank *const *ranks, node_map *map) {
  *map = (node_map){0};
  size_t count = 0;
  while (ranks[count])
    count++;
  const runup_rank **sorted = (const runup_rank **)calloc(count + 1, sizeof(const runup_rank *));
  node *nodes = calloc(count + 1, sizeof *nodes);
  bool made = sorted && nodes;
  if (made) {
    memcpy((void *)sorted, (const void *)ranks, count * sizeof(const runup_rank *));
    map->all_nodes = list_nodes(sorted, (int)count, nodes);
    map->all_kinds = fold(nodes, map->all_nodes);
  }
  while (made && map->kind_count < MIN(map->all_kinds, MAP_MAX_KINDS)) {
    map_kind kind;
    made = make_kind(&kind, &nodes[map->kind_count]);
    map->kinds[map->kind_count++] = kind;
  }
  free((void *)sorted);
  free(nodes);
  if (!made)
    node_map_destroy(map);
  return made;
}

void node_map_destroy(node_map *map) {
  for (int k = 0; k < map->kind_count; k++) {
    free(map->kinds[k].rows);
    free(map->kinds[k].bands);
  }
  *map = (node_map){0};
}

const map_band *map_band_of(const map_kind *kind, int numa) {
  int at = 0;
  while (at < kind->band_count - 1 && kind->bands[at].number != numa)
    at++;
  return &kind->bands[at];
}

int map_rows_in(const map_kind *kind, const map_band *band, int end) {
  int count = 0;
  for (int r = 0; r < end; r++)
    count += map_band_of(kind, kind->rows[r].first->numa) == band;
  return count;
}

bool map_is_far(const runup_rank *rank, const runup_device *device) {
  if (device == rank->device)
    return rank->far != 0;
  return rank->numa >= 0 && device->numa >= 0 && device->numa != rank->numa;
}

const runup_device *map_device_in_use(const map_kind *kind, const runup_part *gpu) {
  for (int r = 0; r < kind->row_count; r++)
    for (const runup_device *const *device = kind->rows[r].first->devices; *device; device++)
      if (map_gpu_of(kind, *device) == gpu)
        return *device;
  return NULL;
}

bool map_describe_rest(const node_map *map, int drawn, char text[MAP_LABEL_SIZE]) {
  int nodes = map->all_nodes;
  int kinds = map->all_kinds - drawn;
  for (int k = 0; k < drawn; k++)
    nodes -= map->kinds[k].node_count;
  snprintf(text, MAP_LABEL_SIZE, "and %d more node%s of %d other kind%s; --json lists every rank",
           nodes, nodes == 1 ? "" : "s", kinds, kinds == 1 ? "" : "s");
  return nodes > 0;
}
