/* Where the job sits in the network. Nothing is read or sent until someone asks. */
#pragma once

#include "comm/comm.h"
#include "launcher/launcher.h"
#include "network/position.h"

/* The public struct, with the arrays that it points into. */
typedef struct ru_network {
  runup_network view;
  runup_level levels[RU_MAX_LEVELS];
  const runup_level *list[RU_MAX_LEVELS + 1];
} ru_network;

/* This node's, from the first source that knows it. `job` has size 0 if MPI is not running. */
ru_position ru_locate_node(ru_comm job, const ru_launch *launch);

/* Collective. Counts the levels that the job spans. It writes *network only on success. */
runup_status ru_survey_network(ru_comm job, const ru_launch *launch, ru_network *network);
