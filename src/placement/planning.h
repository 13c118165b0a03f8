/* Getting a node's ranks to one plan: at their meeting before MPI, or through MPI after it. Both
 * also move a rank to its cores under RUNUP_CPU_BIND=near-device. */
#pragma once

#include "startup/job.h"

/* Every rank of the node must call it, if only with RU_UNBOUND to abstain. `alone` is what the rank
 * would choose by itself, and is returned unless that is free and the meeting is held. */
ru_choice ru_plan_at_meeting(ru_job *job, ru_choice alone);

/* Collective over the node, whose seats must be filled. The same, through MPI. */
ru_choice ru_plan_through_mpi(ru_job *job, ru_choice alone);

/* Whether the rank asked for cores near its device, and has not been given an answer. */
bool ru_awaits_cores(const ru_job *job);

/* Whether the node has ranks of the launch that are not in the job's communicator. */
bool ru_job_shares_node(const ru_job *job);

/* Collective over the node, whose seats must be filled. Finds each rank's site. Unless `always`,
 * it does so without the layout where that could raise no finding. */
void ru_survey_node(ru_job *job, bool always);
