/* What the sequence gives placement. */
#pragma once

#include "launcher/launcher.h"
#include "network/node.h"
#include "placement/devices/devices.h"
#include "settings/device_request.h"

/* The inputs of placement. It changes none of them, and only adds to the findings. */
typedef struct ru_placement_input {
  const ru_settings *settings;
  const ru_launch *launch;
  const ru_device_request *request;
  const ru_devices *devices;
  ru_findings *findings;
  bool is_cray_mpich;
  bool starts_program; /* this process only chooses, for a program that it starts next */
  /* The rest means something only once MPI runs. */
  ru_comm job;
  int world_size; /* the job may be a part of the world */
  const ru_node *node;
  runup_order order;
  bool runup_started_mpi, adopted_mpi, is_open_mpi, was_spawned;
  bool is_hooked; /* the program does not know of runup, and may go on to choose a device */
} ru_placement_input;

static inline int ru_devices_wanted(const ru_placement_input *in) {
  return in->settings->options.devices_per_rank;
}

/* Whether the node may have ranks of the launch that are not in the job's communicator. */
static inline bool ru_node_may_have_other_ranks(const ru_placement_input *in) {
  return in->job.size > 0 && !in->launch->is_interactive &&
         (in->job.size < in->world_size || in->job.size < in->launch->size) &&
         in->launch->local_size != in->node->comm.size;
}

/* The same, where the launcher's local rank counts those too. */
static inline bool ru_node_has_other_ranks(const ru_placement_input *in) {
  return ru_node_may_have_other_ranks(in) && in->launch->local_rank >= 0;
}
