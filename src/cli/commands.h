/* The subcommands. Each gets the arguments from its own name on, and returns the exit status. */
#pragma once

#include "base/text.h"

enum { EXIT_USAGE = 2 };
/* As env(1) has them, so that they stand out from the program's own. */
enum { EXIT_NOT_PREPARED = 125, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

int doctor_main(int argc, char **argv);
int exec_main(int argc, char **argv);
int plan_main(int argc, char **argv);
int settings_main(int argc, char **argv);
int stage_main(int argc, char **argv);
int triage_main(int argc, char **argv);

/* Prints "runup: <problem> '<word>'" and where to find help. Returns EXIT_USAGE. */
int usage_error(const char *problem, const char *word);

/* If this command was built without the build's Kokkos and the node has a GPU driver, the process
 * becomes the command that has Kokkos. */
void become_command_with_kokkos(char **argv);

/* ---- For exec and stage ---- */

enum { CPU_SETS = 8 }; /* of cpu_set_t, which hold the CPUs of any node */

/* Takes the option at *at. False once the program's command line begins there. */
bool next_option(int argc, char **argv, int *at, ru_span *word);

/* Gives the process the CPUs that the launcher gave it. */
void restore_cpus(void);

/* False, with the reason printed, if the staging library cannot be had. */
bool preload_staging(void);

/* Returns an exit status only if the program cannot run. */
int become(char **program);
