/* Where a rank and its device sit in their node, and the node's hardware as it is reported. Pure.
 */
#pragma once

#include "placement/layout.h"

#include <runup/runup.h>

/* Plain bytes. NUMA domains have the kernel's numbers, or -1 for several or unknown. */
typedef struct ru_site {
  uint64_t hardware_key; /* 0 where the layout is unknown */
  int numa, device_numa;
  bool far;
  bool on_one_core; /* its main thread */
  char card[RU_PART_NAME_SIZE];
  char cores[64];
} ru_site;

/* `layout` may be NULL, and `pci` "". `turn` spreads ranks without a GPU over equally near cards.
 */
ru_site ru_site_of(const ru_layout *layout, const ru_cpus *cpus, const char *pci, int turn);

enum { RU_REPORTED_DOMAINS = 64, RU_REPORTED_PARTS = 64 };

typedef struct ru_reported_part {
  char name[RU_PART_NAME_SIZE];
  char pci[RU_PCI_ID_SIZE];
  int numa;
} ru_reported_part;

/* Plain bytes, equal for nodes that are built alike. */
typedef struct ru_hardware {
  uint64_t key; /* 0: none */
  int domain_count, gpu_count, card_count;
  struct {
    int number, first_core, core_count;
    char cpus[48];
  } domains[RU_REPORTED_DOMAINS];
  ru_reported_part gpus[RU_REPORTED_PARTS], cards[RU_REPORTED_PARTS];
} ru_hardware;

void ru_hardware_fill(ru_hardware *hardware, const ru_layout *layout);

typedef struct ru_part_views {
  runup_part parts[RU_REPORTED_PARTS];
  const runup_part *list[RU_REPORTED_PARTS + 1];
} ru_part_views;

typedef struct ru_hardware_view {
  runup_hardware hardware;
  runup_domain domains[RU_REPORTED_DOMAINS];
  const runup_domain *domain_list[RU_REPORTED_DOMAINS + 1];
  ru_part_views gpus, cards;
} ru_hardware_view;

/* The view points into itself and into `hardware`. */
void ru_hardware_view_fill(ru_hardware_view *view, const ru_hardware *hardware);
