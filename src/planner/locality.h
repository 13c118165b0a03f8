/* Where a rank and its device sit in their node, and the node's hardware as it is reported.
 * Neither struct holds a pointer, so ranks can send them. */
#pragma once

#include "base/system.h"
#include "planner/distance.h"

/* NUMA domains have the kernel's numbers, or -1 for several or unknown. */
typedef struct ru_locality {
  uint64_t hardware_key; /* 0 where the topology is unknown */
  int numa, device_numa;
  bool far;
  bool on_one_core; /* its main thread */
  char card[RU_PCI_NAME_SIZE];
  char cores[RU_CPU_LIST_SIZE];
} ru_locality;

/* `topology` may be NULL, and `pci` "". `turn` picks the card of a rank without a GPU. */
ru_locality ru_locality_of(const ru_topology *topology, const ru_cpus *cpus, const char *pci,
                           int turn);

enum { RU_REPORTED_DOMAINS = 64, RU_REPORTED_PARTS = 64 };

typedef struct ru_reported_part {
  char name[RU_PCI_NAME_SIZE];
  char pci[RU_PCI_ID_SIZE];
  int numa;
} ru_reported_part;

/* Equal, byte for byte, for nodes that are built alike. */
typedef struct ru_hardware {
  uint64_t key; /* 0: none */
  int domain_count, gpu_count, card_count;
  struct {
    int number, first_core, core_count;
    char cpus[48];
  } domains[RU_REPORTED_DOMAINS];
  ru_reported_part gpus[RU_REPORTED_PARTS], cards[RU_REPORTED_PARTS];
} ru_hardware;

void ru_hardware_fill(ru_hardware *hardware, const ru_topology *topology);
