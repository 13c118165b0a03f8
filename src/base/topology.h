/* A node's cores, NUMA domains, GPUs and network cards. */
#pragma once

#include "base/cpus.h"

#include <stdint.h>

enum { RU_PCI_ID_SIZE = 20, RU_PCI_NAME_SIZE = 64, RU_MAX_BRIDGES = 8 };

/* A NUMA domain. */
typedef struct {
  int number; /* the kernel's */
  int package;
  ru_cpus cpus;
} ru_domain;

/* A GPU or a network card. */
typedef struct {
  char pci[RU_PCI_ID_SIZE];
  char name[RU_PCI_NAME_SIZE];
  int partitions; /* how many devices a GPU is split into; at least 1 */
  ru_cpus cpus;   /* those next to it */
  int bridge_count;
  uint64_t bridges[RU_MAX_BRIDGES]; /* the PCI bridges above it, outermost first */
} ru_pci_device;

typedef struct {
  ru_cpus cpus;
  int core_count;
  int core_of[RU_MAX_CPUS];  /* for each CPU in `cpus`; neighbouring cores are numbered in turn */
  int cache_of[RU_MAX_CPUS]; /* the same for L3 caches; a core without one counts as its own */
  int domain_count;
  ru_domain *domains; /* those with CPUs; they do not overlap */
  int *latencies;     /* domain by domain, with 10 for "the same" as in ACPI; may be NULL */
  int gpu_count, card_count;
  ru_pci_device *gpus; /* in PCI order */
  /* Only the best kind of card that the node has: beside InfiniBand, no Ethernet is listed. */
  ru_pci_device *cards;
} ru_topology;
