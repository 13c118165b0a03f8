#include "cli/exec/become.h"

#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Under OMP_PROC_BIND, the OpenMP runtime that Kokkos brings pins this process to one CPU as it
 * loads. The program must get the launcher's CPUs, so they are noted before any library starts. */
static cpu_set_t launchers_cpus[CPU_SETS];
static bool cpus_noted;

static void note_cpus(void) {
  cpus_noted = sched_getaffinity(0, sizeof launchers_cpus, launchers_cpus) == 0;
}

__attribute__((section(".preinit_array"),
               used)) static void (*const before_libraries)(void) = note_cpus;

void restore_cpus(void) {
  if (cpus_noted)
    (void)sched_setaffinity(0, sizeof launchers_cpus, launchers_cpus);
}

bool next_option(int argc, char **argv, int *at, ru_span *word) {
  if (*at == argc || *ru_trim(argv[*at]).start != '-')
    return false;
  *word = ru_trim(argv[(*at)++]);
  return !ru_span_is(*word, "--");
}

int become(char **program) {
  execvp(program[0], program);
  int cause = errno;
  (void)fprintf(stderr, "runup: cannot run '%s': %s.\n", ru_printable(program[0]).text,
                strerror(cause));
  return cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}
