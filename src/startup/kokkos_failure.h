/* What to say when Kokkos does not start. */
#pragma once

#include "startup/job.h"

/* Kokkos aborts on most mistakes, after printing its reason. Call this under the crash guard. */
void ru_prepare_for_kokkos_abort(const ru_job *job, int argc, char **argv);

/* For an exception with these words. */
void ru_raise_kokkos_error(ru_job *job, const char *words, int argc, char **argv);
