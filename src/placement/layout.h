/* A node's cores, NUMA domains, GPUs and network cards as plain data, and what is near what. */
#pragma once

#include "placement/cpus.h"

enum { RU_PCI_ID_SIZE = 20, RU_PART_NAME_SIZE = 64, RU_MAX_BRIDGES = 8 };

typedef struct {
  int number; /* the kernel's */
  int package;
  ru_cpus cpus;
} ru_domain;

/* A GPU or a network card. */
typedef struct {
  char pci[RU_PCI_ID_SIZE];
  char name[RU_PART_NAME_SIZE];
  int partitions; /* how many devices a GPU is split into; at least 1 */
  ru_cpus cpus;   /* those next to it */
  int bridge_count;
  uint64_t bridges[RU_MAX_BRIDGES]; /* the PCI bridges above it, outermost first */
} ru_part;

typedef struct {
  ru_cpus cpus;
  int core_count;
  int core_of[RU_MAX_CPUS]; /* for each CPU in `cpus`; neighbouring cores are numbered in turn */
  int domain_count;
  ru_domain *domains; /* those with CPUs; they do not overlap */
  int *latencies;     /* domain by domain, with 10 for "the same" as in ACPI; may be NULL */
  int gpu_count, card_count;
  ru_part *gpus; /* in PCI order */
  ru_part
      *cards; /* only the node's best class of card, so no management Ethernet beside a fabric */
} ru_layout;

void ru_layout_free(ru_layout *layout);

/* The GPU with this PCI id, or else with function 0 of it, which is where partitions sit. NULL if
 * there is neither, or no layout. */
const ru_part *ru_layout_gpu(const ru_layout *layout, const char *pci);

/* The index of the one domain that holds all these CPUs, or -1. */
int ru_layout_domain(const ru_layout *layout, const ru_cpus *cpus);

/* The cores that these CPUs touch. Without a layout each CPU counts as a core. */
ru_cpus ru_layout_cores(const ru_layout *layout, const ru_cpus *cpus);

/* 0 for a CPU next to the part, 1 for another in its NUMA domain, and from there on by latency. */
int ru_layout_cpu_distance(const ru_layout *layout, int cpu, const ru_part *part);

/* The mean over a set of CPUs, in sixteenths. It is 0 for a set that holds the whole node and for a
 * NULL part: an unpinned rank is no nearer to one device than to another. */
int ru_layout_distance(const ru_layout *layout, const ru_cpus *cpus, const ru_part *part);

/* Whether the CPUs and the part have no NUMA domain in common. */
bool ru_layout_far(const ru_layout *layout, const ru_cpus *cpus, const ru_part *part);

/* The card nearest to `gpu`, or to `cpus` if that is NULL. `turn` picks among equals. */
const ru_part *ru_layout_nearest_card(const ru_layout *layout, const ru_part *gpu,
                                      const ru_cpus *cpus, int turn);
