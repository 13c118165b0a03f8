#include "cli/exec/become.h"

#include "cli/commands.h"

#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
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

/* Takes the option at *at. False once the program's command line begins there. */
static bool next_option(int argc, char **argv, int *at, ru_span *word) {
  if (*at == argc || *ru_trim(argv[*at]).start != '-')
    return false;
  *word = ru_trim(argv[(*at)++]);
  return !ru_span_is(*word, "--");
}

char **find_program(int argc, char **argv, const char *command, const char *help,
                    const command_flag *flags, int *status) {
  int at = 1;
  for (ru_span word; next_option(argc, argv, &at, &word);) {
    if (ru_span_is_one_of(word, "--help,-h")) {
      puts(help);
      *status = EXIT_SUCCESS;
      return NULL;
    }
    const command_flag *flag = flags;
    while (flag->name && !ru_span_is(word, flag->name))
      flag++;
    if (!flag->name) {
      ru_text problem;
      RU_FORMAT(problem.text, "%s has no option", command);
      *status = usage_error(problem.text, argv[at - 1]);
      return NULL;
    }
    *flag->is_given = true;
  }
  if (at < argc)
    return argv + at;
  *status = usage_error("a program must follow", argv[at - 1]);
  return NULL;
}

int become(char **program) {
  execvp(program[0], program);
  int cause = errno;
  (void)fprintf(stderr, "runup: cannot run '%s': %s.\n", ru_printable(program[0]).text,
                strerror(cause));
  return cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}
