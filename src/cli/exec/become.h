/* What exec, stage and watch share: each ends by becoming the user's program. */
#pragma once

#include "base/text.h"

/* As env(1) has them, so that they stand out from the program's own. */
enum { EXIT_NOT_PREPARED = 125, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

enum { CPU_SETS = 8 }; /* of cpu_set_t, which hold the CPUs of any node */

typedef struct command_flag {
  const char *name; /* NULL ends a list */
  bool *is_given;
} command_flag;

/* Reads the command's own flags, and returns the program's command line, which follows them. After
 * --help or a mistake it returns NULL, and the command is to end with *status. */
char **find_program(int argc, char **argv, const char *command, const char *help,
                    const command_flag *flags, int *status);

/* Gives the process the CPUs that the launcher gave it. */
void restore_cpus(void);

/* False, with the reason printed, if the staging library cannot be had. */
bool preload_staging(void);

/* Returns an exit status only if the program cannot run. */
int become(char **program);
