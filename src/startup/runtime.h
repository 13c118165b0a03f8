/* What starts last, on the bound device. */
#pragma once

#include "startup/job.h"

/* Starts or adopts Kokkos, or prepares the environment for a framework that will start it. */
void ru_runtime_start(ru_job *job, int *argc, char ***argv);
