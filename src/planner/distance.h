/* Which CPUs, GPUs and network cards of a node are near each other. */
#pragma once

#include "base/topology.h"

/* The GPU with this PCI id, or else with function 0 of it, which is where partitions sit. NULL if
 * there is neither, or no topology. */
const ru_pci_device *ru_topology_gpu(const ru_topology *topology, const char *pci);

/* The index of the one domain that holds all these CPUs, or -1. */
int ru_topology_domain(const ru_topology *topology, const ru_cpus *cpus);

/* The cores that these CPUs touch. Without a topology each CPU counts as a core. */
ru_cpus ru_topology_cores(const ru_topology *topology, const ru_cpus *cpus);

/* A CPU's distance is 0 next to the device, 1 elsewhere in its NUMA domain, and then by latency.
 * This is the mean over a set of CPUs, in sixteenths. It is 0 for a set that holds the whole node
 * and for a NULL device: an unpinned rank is no nearer to one device than to another. */
int ru_topology_distance(const ru_topology *topology, const ru_cpus *cpus,
                         const ru_pci_device *device);

/* The distance of the nearest of these CPUs; 0 if there is none. `next_to_device` are the device's
 * own CPUs, or those of several devices together. */
int ru_topology_least_distance(const ru_topology *topology, const ru_cpus *cpus,
                               const ru_cpus *next_to_device);

/* The CPUs of the NUMA domains that these CPUs touch, and of their packages. */
ru_cpus ru_topology_near_cpus(const ru_topology *topology, const ru_cpus *cpus);
ru_cpus ru_topology_package_cpus(const ru_topology *topology, const ru_cpus *cpus);

/* How far apart two GPUs are: by their CPUs, and then by the PCI bridges that they share. It is 0
 * for partitions of one GPU and if either is NULL, and always below 8192. */
int ru_topology_separation(const ru_topology *topology, const ru_pci_device *a,
                           const ru_pci_device *b);

/* Whether the CPUs and the device have no NUMA domain in common. */
bool ru_topology_far(const ru_topology *topology, const ru_cpus *cpus, const ru_pci_device *device);

/* How far a card is from `gpu`, or from `cpus` if that is NULL. Only the order means anything. */
int ru_topology_card_distance(const ru_topology *topology, const ru_pci_device *gpu,
                              const ru_cpus *cpus, const ru_pci_device *card);

/* The nearest card by that measure. `turn` picks among equals. */
const ru_pci_device *ru_topology_nearest_card(const ru_topology *topology, const ru_pci_device *gpu,
                                              const ru_cpus *cpus, int turn);
