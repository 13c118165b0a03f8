/* What starts last, on the bound device. */
#pragma once

#include "startup/job.h"

/* Gives the device to OpenACC and OpenMP. Then starts or adopts Kokkos, or prepares the environment
 * for a framework that will start it. */
void ru_runtime_start(ru_job *job, int *argc, char ***argv);

/* OpenACC and OpenMP keep a device for each thread. */
void ru_runtime_bind_thread(int ordinal);

/* Tells librunup_hook.so, if it is loaded, that the program calls runup itself. What the hook has
 * printed already is then not printed again. */
void ru_take_over_from_hook(ru_findings *findings);
