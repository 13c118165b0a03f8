/* flux_shell TASK_MAP FIRST_RANK TASKS PROGRAM...: stands for Flux's shell on one node. It starts
 * the tasks with their ranks and a PMI connection each, and answers one question of each for the
 * map. Anything else on a connection is a failure. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_TASKS = 8 };

static void set_number(const char *name, long number) {
  char text[24];
  (void)snprintf(text, sizeof text, "%ld", number);
  setenv(name, text, 1);
}

static int start_task(long rank, int local_rank, char **program) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
    exit(EXIT_FAILURE);
  if (fork() == 0) {
    set_number("PMI_FD", ends[1]);
    set_number("RANK", rank);
    set_number("FLUX_TASK_RANK", rank);
    set_number("FLUX_TASK_LOCAL_ID", local_rank);
    execvp(program[0], program);
    _exit(EXIT_FAILURE);
  }
  close(ends[1]);
  return ends[0];
}

static bool answer(int task, int connection, const char *task_map) {
  char question[256] = "";
  if (read(connection, question, sizeof question - 1) == 0)
    return printf("shell: no question from task %d\n", task) >= 0;
  dprintf(connection, "cmd=get_result rc=0 value=%s\n", task_map);
  return strncmp(question, "cmd=get kvsname=", 16) == 0 && strstr(question, " key=flux.taskmap\n");
}

int main(int argc, char **argv) {
  long tasks = argc > 4 ? strtol(argv[3], NULL, 10) : 0;
  if (tasks < 1 || tasks > MOST_TASKS)
    return EXIT_FAILURE;
  prctl(PR_SET_NAME, getenv("SHELL_NAME") ? getenv("SHELL_NAME") : "flux-shell");
  int connections[MOST_TASKS];
  for (int i = 0; i < tasks; i++)
    connections[i] = start_task(strtol(argv[2], NULL, 10) + i, i, argv + 4);
  bool sound = true;
  for (int i = 0; i < tasks; i++)
    sound = answer(i, connections[i], argv[1]) && sound;
  for (int status = 0; wait(&status) > 0;)
    sound = sound && status == 0;
  return sound ? EXIT_SUCCESS : EXIT_FAILURE;
}
