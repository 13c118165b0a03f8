/* What a ticket needs to know of a job's surroundings. */
#pragma once

#include <jansson.h>

/* The job's id, the loaded modules, and the variables that bear on MPI and GPUs. Call it before
 * runup_init, since MPI changes the environment. */
json_t *describe_environment(void);

/* Adds the paths of the MPI and GPU libraries that are loaded by now. */
void add_libraries(json_t *environment);
