/* The runup command. It reaches the job through the public API and api/own_tools.h. */
#include "base/text.h"
#include "cli/commands.h"

#include <runup/runup.h>
#include <stdio.h>
#include <stdlib.h>

static const struct {
  const char *name, *usage, *purpose;
  int (*run)(int argc, char **argv);
} commands[] = {
    {"doctor",
     "[--json] [--deep] [--strict] [--verbose] [--output FILE] [--compare FILE] [--svg FILE]",
     "Start up as a program would, and report. Run it under the job's own launcher line.",
     doctor_main},
    {"triage", "[--jobs N] [--seconds N] -- LAUNCHER...",
     "Find the variables that make device buffers work under a launcher line, by trying them.",
     triage_main},
    {"plan",
     "--topology FILE [--ranks N] [--cpus CPUS | --cpu-bind CPUS] [--json | --srun] [--svg FILE]",
     "Show the devices that runup would choose on any node. -c N and -d N are as for the launcher.",
     plan_main},
    {"watch", "[--races] -- PROGRAM...",
     "Say which memory an unchanged program hands to which MPI, and find its missing waits.",
     watch_main},
    {"stage", "[--claim] -- PROGRAM...",
     "Run an unchanged program that hands device buffers to an MPI which cannot carry them.",
     stage_main},
    {"exec", "[--keep-peers] [--staging] -- PROGRAM...",
     "Give an unchanged program its rank's device, and become that program.", exec_main},
    {"settings", "", "List the RUNUP_* variables.", settings_main},
};

static void print_help(FILE *stream) {
  (void)fputs("runup starts the GPU, MPI and Kokkos, and proves whether device buffers work.\n\n",
              stream);
  for (int i = 0; i < RU_COUNT(commands); i++)
    (void)fprintf(stream, "  runup %s %s\n      %s\n", commands[i].name, commands[i].usage,
                  commands[i].purpose);
  (void)fputs("  runup --version\n  runup [COMMAND] --help\n", stream);
}

static void print_version(void) {
  const runup_info *info = runup_query();
  printf("runup %s\nback end: %s; MPI: %s; Kokkos: %s; hwloc: %s\nbuilt with %s\n", info->version,
         info->backend, RUNUP_HAVE_MPI ? "yes" : "no", RUNUP_HAVE_KOKKOS ? "yes" : "no",
         RUNUP_HAVE_HWLOC ? "yes" : "no", info->compiler);
}

static int dispatch(int argc, char **argv) {
  ru_span word = ru_trim(argv[0]);
  for (int i = 0; i < RU_COUNT(commands); i++)
    if (ru_span_is(word, commands[i].name))
      return commands[i].run(argc, argv);
  if (ru_span_is(word, "--version"))
    print_version();
  else if (ru_span_is_one_of(word, "--help,-h,help"))
    print_help(stdout);
  else
    return usage_error("there is no command", argv[0]);
  return EXIT_SUCCESS;
}

int main(int argc, char **argv) {
  if (argc < 2) {
    print_help(stderr);
    return EXIT_USAGE;
  }
  if (ru_span_is(ru_trim(argv[1]), "doctor"))
    become_command_with_kokkos(argv);
  int status = dispatch(argc - 1, argv + 1);
  if (fflush(stdout) == 0 && !ferror(stdout))
    return status;
  perror("runup: cannot write the output");
  return EXIT_FAILURE;
}
