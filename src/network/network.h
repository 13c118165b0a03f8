/* Where the job sits in the network. Nothing is read or sent until someone asks. */
#pragma once

#include "network/position.h"
#include "startup/job.h"

/* This node's, from the first source that knows it. */
ru_position ru_locate_node(const ru_job *job);

/* Collective at the first call, and kept until runup_finalize. It sets *network even on failure. */
runup_status ru_survey_network(const ru_job *job, const runup_network **network);

void ru_network_forget(void);
