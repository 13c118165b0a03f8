/* Binding a rank to its device: before MPI starts where that is possible, else after it. */
#pragma once

#include "launcher/launcher.h"
#include "network/node.h"
#include "placement/affinity.h"
#include "placement/card_plan.h"
#include "placement/device_list.h"
#include "placement/devices.h"
#include "planner/choice.h"
#include "planner/locality.h"
#include "settings/device_request.h"

/* The inputs of placement. It changes none of them, and only adds to the findings. */
typedef struct ru_placement_input {
  const ru_settings *settings;
  const ru_launch *launch;
  const ru_device_request *request;
  const ru_devices *devices;
  ru_findings *findings;
  bool is_cray_mpich;
  /* The rest means something only once MPI runs. */
  ru_comm job;
  int world_size; /* the job may be a part of the world */
  const ru_node *node;
  runup_order order;
  bool runup_started_mpi, is_open_mpi, was_spawned;
  bool is_hooked; /* the program does not know of runup, and may go on to choose a device */
} ru_placement_input;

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

/* The rank's binding, and what was learned on the way to it. */
typedef struct ru_placement {
  ru_binding binding;
  ru_device_list chosen; /* all its devices, once it is bound; the first is the binding's */
  int current;           /* the place in that list of the one that the program had made current */
  int exclusive_count;   /* the devices that only this rank sees; 0 if unknown */
  int refused;           /* a device that the runtime would not bind, or -1 */
  ru_device_error refusal;
  int busiest;             /* the most ranks that the node's plan puts on one device */
  int on_small;            /* the ranks that it puts on small devices */
  int sharers_with_claims; /* on the rank's device, those of other communicators included; or 0 */
  int claim;               /* the descriptor of the rank's claim on its device, or -1 */
  int further_claim_count, further_claims[RU_MAX_RANK_DEVICES]; /* on its other devices */
  int notice; /* the descriptor of one that the rank left at the meeting, or -1 */
  bool led_failed_meeting;
  bool starts_program; /* this process only chooses, for a program that it starts next */
  ru_affinity affinity;
  bool cores_decided;    /* a plan has dealt with RUNUP_CPU_BIND=near-device */
  ru_cpus original_cpus; /* those that the rank had before that */
  ru_card_choice card;
  bool card_decided;                      /* RUNUP_NIC_BIND=near-device has been dealt with */
  bool has_card;                          /* MPI was told of `card` */
  char card_variables[RU_SENTENCES_SIZE]; /* as in runup_rank */
  char memory_domains[32];                /* the same */
  bool topology_tried;
  bool allocated; /* every rank has the arrays below, indexed by local rank */
  ru_local_rank_info *local_ranks;
  ru_locality *localities;
  ru_placement_request *requests;
  ru_assignment *assignments;
  ru_further_info *further;
  int further_room;      /* the entries of that for each rank */
  ru_topology *topology; /* it is slow to load, so one rank of the node does that where it can */
} ru_placement;

/* How many devices the rank has. They are the first so many of `chosen`. */
static inline int ru_device_count_of(const ru_placement *placement) {
  return placement->binding.ordinal >= 0 ? placement->chosen.count : 0;
}

static inline ru_further_info *ru_further_of(const ru_placement *placement, int local_rank) {
  return &placement->further[(size_t)local_rank * (size_t)placement->further_room];
}

/* The node's ranks that have this device, or were refused it. */
ru_rank_set ru_ranks_on_device(const ru_placement *placement, const ru_node *node,
                               const ru_device *device);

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
