/* A rank that runs its arguments as a child. With TWICE set, it adds LD_PRELOAD=$TWICE to an
 * environment that has that variable already, as some tools do, and becomes its arguments. */
#include <mpi.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void become_with_second_preload(char **command, const char *library) {
  static char *variables[4096];
  int count = 0;
  for (; environ[count] && count < 4094; count++)
    variables[count] = environ[count];
  if (asprintf(&variables[count], "LD_PRELOAD=%s", library) > 0)
    execve(command[0], command, variables);
  exit(EXIT_FAILURE);
}

int main(int argc, char **argv) {
  const char *library = getenv("TWICE");
  if (library)
    become_with_second_preload(argv + 1, library);
  MPI_Init(&argc, &argv);
  pid_t child = 0;
  int status = 1;
  if (posix_spawn(&child, argv[1], NULL, NULL, argv + 1, environ) == 0)
    waitpid(child, &status, 0);
  MPI_Finalize();
  return status != 0;
}
