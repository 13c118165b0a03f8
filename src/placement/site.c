#include "placement/site.h"

#include "util/host.h"
#include "util/text.h"

#include <string.h>

static int numa_of(const ru_layout *layout, const ru_cpus *cpus) {
  int domain = ru_layout_domain(layout, cpus);
  return domain < 0 ? -1 : layout->domains[domain].number;
}

ru_site ru_site_of(const ru_layout *layout, const ru_cpus *cpus, const char *pci, int turn) {
  ru_site site;
  memset(&site, 0, sizeof site);
  site.numa = site.device_numa = -1;
  if (!layout)
    return site;
  const ru_part *gpu = ru_layout_gpu(layout, pci);
  const ru_part *card =
      ru_layout_nearest_card(layout, gpu, cpus, gpu ? (int)(gpu - layout->gpus) : turn);
  ru_cpus cores = ru_layout_cores(layout, cpus);
  site.numa = numa_of(layout, cpus);
  site.device_numa = gpu ? numa_of(layout, &gpu->cpus) : -1;
  site.far = ru_layout_far(layout, cpus, gpu);
  RU_FORMAT(site.card, "%s", card ? card->name : "");
  ru_cpus_format(&cores, site.cores, sizeof site.cores);
  return site;
}

static int at_most(int count, int limit) {
  return count < limit ? count : limit;
}

static void report_parts(const ru_layout *layout, const ru_part *parts, int count,
                         ru_reported_part *reported) {
  for (int p = 0; p < count; p++) {
    RU_FORMAT(reported[p].name, "%s", parts[p].name);
    RU_FORMAT(reported[p].pci, "%s", parts[p].pci);
    reported[p].numa = numa_of(layout, &parts[p].cpus);
  }
}

void ru_hardware_fill(ru_hardware *hardware, const ru_layout *layout) {
  memset(hardware, 0, sizeof *hardware);
  if (!layout)
    return;
  hardware->domain_count = at_most(layout->domain_count, RU_REPORTED_DOMAINS);
  hardware->gpu_count = at_most(layout->gpu_count, RU_REPORTED_PARTS);
  hardware->card_count = at_most(layout->card_count, RU_REPORTED_PARTS);
  for (int d = 0; d < hardware->domain_count; d++) {
    const ru_domain *domain = &layout->domains[d];
    ru_cpus cores = ru_layout_cores(layout, &domain->cpus);
    hardware->domains[d].number = domain->number;
    hardware->domains[d].first_core = ru_cpus_count(&cores) ? ru_cpus_next(&cores, -1) : 0;
    hardware->domains[d].core_count = ru_cpus_count(&cores);
    ru_cpus_format(&domain->cpus, hardware->domains[d].cpus, sizeof hardware->domains[d].cpus);
  }
  report_parts(layout, layout->gpus, hardware->gpu_count, hardware->gpus);
  report_parts(layout, layout->cards, hardware->card_count, hardware->cards);
  hardware->key = ru_hash_bytes(RU_HASH_START, hardware, sizeof *hardware) | 1;
}

static void view_parts(ru_part_views *views, const ru_reported_part *parts, int count) {
  for (int p = 0; p < count; p++) {
    views->parts[p] = (runup_part){parts[p].name, parts[p].pci, parts[p].numa};
    views->list[p] = &views->parts[p];
  }
  views->list[count] = NULL;
}

void ru_hardware_view_fill(ru_hardware_view *view, const ru_hardware *hardware) {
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
