/* Starting MPI, or adopting one that runs. */
#pragma once

#include "startup/sequence.h"

/* Learns which MPI this is and how far it has come, which settles the order. */
void ru_mpi_survey(ru_job *job);

/* Gives the job its group. False if MPI is not up, so that there is nobody to agree with. */
bool ru_mpi_start(ru_job *job, const ru_init_call *call);
