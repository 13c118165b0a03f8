/* What the sequence gives the check. */
#pragma once

#include "check/mpi_library.h"
#include "check/results.h"
#include "network/node.h"
#include "settings/settings.h"

/* The inputs of the check. It changes none of them, and only adds to the findings. */
typedef struct ru_check_input {
  const ru_settings *settings;
  const ru_mpi_library *mpi;
  ru_comm job;
  ru_comm gpu_ranks;   /* those that take part: the job, unless it has host ranks */
  const ru_node *node; /* of those ranks alone */
  bool has_host_ranks;
  bool is_whole_world; /* every rank of MPI_COMM_WORLD takes part */
  bool stages;         /* this process has the staging library */
  runup_thread_level thread_level;
  int device;                               /* the ordinal of the rank's own, or -1 */
  bool has_peer_gpu;                        /* another rank of the node has another GPU */
  bool peers_hidden;                        /* as in ru_binding */
  const runup_allocator *offload_allocator; /* of OpenACC or OpenMP, or NULL */
  ru_findings *findings;
} ru_check_input;

typedef struct ru_check_request {
  bool in_init;
  bool deep;
  unsigned ops;           /* 0: as the settings say */
  ru_allocator allocator; /* if empty, as the settings say */
} ru_check_request;
