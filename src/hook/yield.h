/* The one call between the library and the hook. They may be of different versions. */
#pragma once

#include <runup/runup.h>
#include <stdbool.h>

/* From now on the hook passes MPI_Init through. True if it has printed the finding with this id. */
RUNUP_API bool runup_hook_yield(const char *finding);
