#include "placement/layout.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Latencies to assume where the firmware gives none. */
enum { SAME_DOMAIN = 10, SAME_PACKAGE = 12, OTHER_PACKAGE = 32 };
enum { MEAN_SCALE = 16 };

void ru_layout_free(ru_layout *layout) {
  if (!layout)
    return;
  free(layout->domains);
  free(layout->latencies);
  free(layout->gpus);
  free(layout->cards);
  free(layout);
}

const ru_part *ru_layout_gpu(const ru_layout *layout, const char *pci) {
  const char *function = strchr(pci, '.');
  if (!layout || !function)
    return NULL;
  const ru_part *first_function = NULL;
  for (int g = 0; g < layout->gpu_count; g++) {
    const ru_part *gpu = &layout->gpus[g];
    if (strcasecmp(gpu->pci, pci) == 0)
      return gpu;
    if (!first_function && strncasecmp(gpu->pci, pci, (size_t)(function - pci) + 1) == 0)
      first_function = gpu;
  }
  return first_function;
}

int ru_layout_domain(const ru_layout *layout, const ru_cpus *cpus) {
  ru_cpus known = ru_cpus_common(cpus, &layout->cpus);
  for (int d = 0; d < layout->domain_count; d++)
    if (ru_cpus_overlap(&known, &layout->domains[d].cpus))
      return ru_cpus_within(&known, &layout->domains[d].cpus) ? d : -1;
  return -1;
}

ru_cpus ru_layout_cores(const ru_layout *layout, const ru_cpus *cpus) {
  if (!layout)
    return *cpus;
  ru_cpus cores = {{0}};
  RU_EACH_CPU(cpu, cpus) {
    if (ru_cpus_has(&layout->cpus, cpu))
      ru_cpus_add(&cores, layout->core_of[cpu]);
  }
  return cores;
}

static int latency(const ru_layout *layout, int from, int to) {
  if (from == to)
    return SAME_DOMAIN;
  int given = layout->latencies ? layout->latencies[(from * layout->domain_count) + to] : 0;
  if (given > SAME_DOMAIN)
    return given;
  bool together = layout->domains[from].package == layout->domains[to].package;
  return together ? SAME_PACKAGE : OTHER_PACKAGE;
}

/* The distance to `part` from those CPUs of a domain that are not next to it. */
static int domain_distance(const ru_layout *layout, int from, const ru_part *part) {
  int least = INT_MAX;
  for (int to = 0; to < layout->domain_count; to++)
    if (ru_cpus_overlap(&layout->domains[to].cpus, &part->cpus) &&
        latency(layout, from, to) < least)
      least = latency(layout, from, to);
  if (least == INT_MAX)
    least = OTHER_PACKAGE;
  return 1 + (2 * (least - SAME_DOMAIN));
}

int ru_layout_cpu_distance(const ru_layout *layout, int cpu, const ru_part *part) {
  if (!part || ru_cpus_has(&part->cpus, cpu))
    return 0;
  for (int d = 0; d < layout->domain_count; d++)
    if (ru_cpus_has(&layout->domains[d].cpus, cpu))
      return domain_distance(layout, d, part);
  return 0;
}

int ru_layout_distance(const ru_layout *layout, const ru_cpus *cpus, const ru_part *part) {
  if (!part || ru_cpus_within(&layout->cpus, cpus))
    return 0;
  int total = 0;
  int count = 0;
  for (int d = 0; d < layout->domain_count; d++) {
    ru_cpus here = ru_cpus_common(cpus, &layout->domains[d].cpus);
    int here_count = ru_cpus_count(&here);
    if (here_count == 0)
      continue;
    ru_cpus next_to_it = ru_cpus_common(&here, &part->cpus);
    total += (here_count - ru_cpus_count(&next_to_it)) * domain_distance(layout, d, part);
    count += here_count;
  }
  return count ? ((total * MEAN_SCALE) + count - 1) / count : 0;
}

bool ru_layout_far(const ru_layout *layout, const ru_cpus *cpus, const ru_part *part) {
  if (!part || !ru_cpus_overlap(cpus, &layout->cpus))
    return false;
  for (int d = 0; d < layout->domain_count; d++)
    if (ru_cpus_overlap(&layout->domains[d].cpus, cpus) &&
        ru_cpus_overlap(&layout->domains[d].cpus, &part->cpus))
      return false;
  return true;
}

static int shared_bridges(const ru_part *a, const ru_part *b) {
  int shared = 0;
  while (shared < a->bridge_count && shared < b->bridge_count &&
         a->bridges[shared] == b->bridges[shared])
    shared++;
  return shared;
}

static int card_distance(const ru_layout *layout, const ru_part *gpu, const ru_cpus *cpus,
                         const ru_part *card) {
  if (!gpu)
    return ru_layout_distance(layout, cpus, card);
  int shared = shared_bridges(gpu, card);
  return shared ? -shared : ru_layout_distance(layout, &gpu->cpus, card);
}

const ru_part *ru_layout_nearest_card(const ru_layout *layout, const ru_part *gpu,
                                      const ru_cpus *cpus, int turn) {
  int least = INT_MAX;
  int equals = 0;
  for (int c = 0; c < layout->card_count; c++) {
    int distance = card_distance(layout, gpu, cpus, &layout->cards[c]);
    if (distance < least) {
      least = distance;
      equals = 0;
    }
    equals += distance == least;
  }
  int skip = equals ? turn % equals : 0;
  for (int c = 0; c < layout->card_count; c++)
    if (card_distance(layout, gpu, cpus, &layout->cards[c]) == least && skip-- == 0)
      return &layout->cards[c];
  return NULL;
}
