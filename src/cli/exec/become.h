/* What exec and stage share: each ends by becoming the user's program. */
#pragma once

#include "base/text.h"

/* As env(1) has them, so that they stand out from the program's own. */
enum { EXIT_NOT_PREPARED = 125, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

enum { CPU_SETS = 8 }; /* of cpu_set_t, which hold the CPUs of any node */

/* Takes the option at *at. False once the program's command line begins there. */
bool next_option(int argc, char **argv, int *at, ru_span *word);

/* Gives the process the CPUs that the launcher gave it. */
void restore_cpus(void);

/* False, with the reason printed, if the staging library cannot be had. */
bool preload_staging(void);

/* Returns an exit status only if the program cannot run. */
int become(char **program);
