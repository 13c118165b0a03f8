/* The subcommands. Each gets the arguments from its own name on, and returns the exit status. */
#pragma once

#include "base/text.h"

enum { EXIT_USAGE = 2 };

int doctor_main(int argc, char **argv);
int exec_main(int argc, char **argv);
int plan_main(int argc, char **argv);
int settings_main(int argc, char **argv);
int stage_main(int argc, char **argv);
int triage_main(int argc, char **argv);
int watch_main(int argc, char **argv);

/* Prints "runup: <problem> '<word>'" and where to find help. Returns EXIT_USAGE. */
int usage_error(const char *problem, const char *word);

/* If this command was built without the build's Kokkos and the node has a GPU driver, the process
 * becomes the command that has Kokkos. */
void become_command_with_kokkos(char **argv);
