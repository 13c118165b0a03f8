/* The device-buffer check, and the speed of the transfers that it has proven. */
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
  const ru_node *node;
  runup_thread_level thread_level;
  bool has_device, peers_hidden;            /* as in ru_binding */
  const runup_allocator *offload_allocator; /* of OpenACC or OpenMP, or NULL */
  ru_findings *findings;
} ru_check_input;

typedef struct ru_check_request {
  bool in_init;
  bool deep;
  unsigned ops;           /* 0: as the settings say */
  ru_allocator allocator; /* if empty, as the settings say */
} ru_check_request;

/* Collective. It also raises the findings that go with the results. */
ru_check_results ru_check_device_buffers(const ru_check_input *in, const ru_check_request *request);

/* Collective. It leaves *speed alone if the job has no such route, or no GPU. */
runup_status ru_measure_route(const ru_check_input *in, const ru_check_results *results,
                              runup_route route, runup_speed *speed);
