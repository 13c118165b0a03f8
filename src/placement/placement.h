/* Binding a rank to its device: before MPI starts where that is possible, else after it. */
#pragma once

#include "placement/cards/cards.h"
#include "placement/cores.h"
#include "placement/host_memory.h"
#include "placement/reservations.h"
#include "planner/locality.h"

/* What one rank tells the others on its node. */
typedef struct ru_local_rank_info {
  int launcher_local_rank; /* -1 if not trusted */
  int preselected_device;  /* as in ru_devices */
  int ordinal;             /* -1 while unbound */
  bool chosen_by_program;  /* itself, or through Kokkos */
  uint64_t identity;       /* of the device that it has, or was refused; else 0 */
  char pci[24];
  int further_count;    /* its devices after that one */
  size_t memory_bytes;  /* of its device; 0 without one, and for one that uses the host's memory */
  bool may_hold_memory; /* on any device, beyond the context that runup made for it */
  ru_cpus running, given; /* as in ru_affinity */
  int threads;            /* that it was told to start; at least 1 */
  bool awaits_plan, has_topology, may_be_far;
} ru_local_rank_info;

/* The same for one of its devices after the first. */
typedef struct ru_further_info {
  uint64_t identity;
  char pci[RU_PCI_ID_SIZE];
  int numa; /* from ru_survey_node */
} ru_further_info;

/* What the ranks of a node have told each other through MPI. Its arrays are by local rank, and
 * exist on every rank or on none. */
typedef struct ru_node_survey {
  ru_local_rank_info *ranks;
  ru_locality *localities;
  ru_further_info *further;
  int further_room;               /* the entries of that for each rank */
  ru_placement_request *requests; /* these two are room for a plan through MPI */
  ru_assignment *assignments;
} ru_node_survey;

/* A device that the runtime would not bind. */
typedef struct ru_refusal {
  int ordinal; /* -1 if there is none */
  ru_device_error error;
} ru_refusal;

/* What planning has shown about the whole node. Each number is 0 if it is unknown. */
typedef struct ru_plan_facts {
  int busiest;               /* the most ranks on one device */
  int on_small;              /* the ranks on small devices */
  int sharers_in_all_groups; /* on the rank's device, those of other communicators included */
  int exclusive_count;       /* the devices that only this rank sees */
  bool led_failed_meeting;
} ru_plan_facts;

/* The rank's device, CPUs, memory and card, each as its step has left it. */
typedef struct ru_placement {
  ru_binding binding;
  ru_device_list chosen; /* all its devices, once it is bound; the first is the binding's */
  int current;           /* the place in that list of the one that the program had made current */
  ru_refusal refusal;
  ru_plan_facts plan;
  ru_cpu_binding cpus;
  ru_memory_binding memory;
  ru_card_binding card;
  ru_node_survey survey;
  ru_lazy_topology topology;
  ru_held_notices notices; /* its reservations, or what it has left at the meeting */
} ru_placement;

/* How many devices the rank has. They are the first so many of `chosen`. */
static inline int ru_device_count_of(const ru_placement *placement) {
  return placement->binding.ordinal >= 0 ? placement->chosen.count : 0;
}

static inline ru_further_info *ru_further_of(const ru_node_survey *survey, int local_rank) {
  return &survey->further[(size_t)local_rank * (size_t)survey->further_room];
}

/* The node's ranks that have this device, or were refused it. */
ru_rank_set ru_ranks_on_device(const ru_node_survey *survey, const ru_node *node,
                               const ru_device *device);

/* Whether another rank of the node is on another GPU or tile. Slices of one GPU do not count. */
bool ru_has_peer_gpu(const ru_placement *placement, const ru_node *node);

/* Every rank of a node must call one of these two, even a rank that wants no device, since the
 * others may wait for it at the meeting. The first makes no context. The rank stays unbound if the
 * choice needs a local rank and none can be trusted. */
void ru_choose_before_mpi(ru_placement *placement, const ru_placement_input *in);
void ru_bind_before_mpi(ru_placement *placement, const ru_placement_input *in);

/* Collective over the job. False on all ranks if one has no memory, which it raises. */
bool ru_placement_allocate(ru_placement *placement, const ru_placement_input *in);
void ru_placement_free(ru_placement *placement);

/* Collective over the node. Binds the ranks that are left, and surveys the node. */
void ru_bind_after_mpi(ru_placement *placement, const ru_placement_input *in);

/* Makes the rank's device current again after MPI has run. Intel MPI, for one, leaves device 0
 * current. */
void ru_restore_device(const ru_placement *placement, const ru_placement_input *in);

/* Collective over the job. If the program has moved this rank to another device, the binding
 * follows it, with a warning. True if any rank has moved. */
bool ru_follow_moved_device(ru_placement *placement, const ru_placement_input *in,
                            bool in_init_thread);

/* Collective over the node. Finds each rank's locality. Unless `always`, it loads no topology where
 * that could not lead to a finding. */
void ru_survey_node(ru_placement *placement, const ru_node *node, bool always);
