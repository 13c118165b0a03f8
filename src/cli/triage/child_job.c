#include "cli/triage/child_job.h"

#include "base/system.h"
#include "base/text.h"
#include "cli/triage/variables.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CANNOT_RUN = 127, SECONDS_TO_END = 5, MOST_OUTPUT_BYTES = 256 << 20 };

/* Its own process group lets the job be ended without touching anything else. It gets no input,
 * since a launcher would pass on the rest of a job script that is being read from there. */
static _Noreturn void become_job(char *const *command, json_t *changes, const int files[2],
                                 const sigset_t *mask) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGTERM); /* for the signals that end the parent at once */
  pthread_sigmask(SIG_SETMASK, mask, NULL);
  apply_variables(changes);
  if (dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO) >= 0 &&
      dup2(files[0], STDOUT_FILENO) >= 0 && dup2(files[1], STDERR_FILENO) >= 0)
    execvp(command[0], command);
  (void)dprintf(files[1], "%s: %s\n", command[0], strerror(errno));
  _exit(CANNOT_RUN);
}

/* Returns 0 once the child has ended, -1 at the deadline, or a signal that tells this process to
 * end. The child is not reaped, so its number cannot yet be another process's. */
static int await_child(pid_t child, const sigset_t *signals, double seconds) {
  for (double end = ru_now() + seconds;;) {
    siginfo_t info = {0};
    if (waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid)
      return 0;
    double left = end - ru_now();
    if (left <= 0)
      return -1;
    struct timespec wait = {(time_t)left, (long)(1e9 * (left - (double)(time_t)left))};
    int caught = sigtimedwait(signals, NULL, &wait);
    if (caught > 0 && caught != SIGCHLD)
      return caught;
  }
}

/* A launcher that gets SIGTERM ends its ranks on other nodes too. */
static int supervise(pid_t child, const sigset_t *signals, double seconds, child_job *job) {
  setpgid(child, child);
  int event = await_child(child, signals, seconds);
  if (event != 0) {
    kill(-child, SIGTERM);
    await_child(child, signals, SECONDS_TO_END);
  }
  kill(-child, SIGKILL);
  int status = 0;
  waitpid(child, &status, 0);
  job->status = WIFEXITED(status) ? WEXITSTATUS(status) : AFTER_SIGNAL + WTERMSIG(status);
  job->timed_out = event < 0;
  return event;
}

/* A NUL byte would hide the rest. */
static char *read_and_close(int file) {
  off_t size = lseek(file, 0, SEEK_END);
  size = size < 0 ? 0 : MIN(size, MOST_OUTPUT_BYTES);
  char *text = calloc((size_t)size + 1, 1);
  size = text ? pread(file, text, (size_t)size, 0) : 0;
  for (off_t at = 0; at < size; at++)
    text[at] = (char)(text[at] ? text[at] : ' ');
  close(file);
  return text;
}

bool run_child_job(char *const *command, json_t *changes, double seconds, child_job *job) {
  static const int awaited[] = {SIGCHLD, SIGHUP, SIGINT, SIGTERM};
  sigset_t signals;
  sigset_t old_mask;
  sigemptyset(&signals);
  (void)signal(SIGCHLD, SIG_DFL);
  for (int i = 0; i < RU_COUNT(awaited); i++) {
    struct sigaction action;
    if (sigaction(awaited[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN) /* as by nohup */
      sigaddset(&signals, awaited[i]);
  }
  pthread_sigmask(SIG_BLOCK, &signals, &old_mask);
  int files[] = {memfd_create("stdout", MFD_CLOEXEC), memfd_create("stderr", MFD_CLOEXEC)};
  pid_t child = files[0] < 0 || files[1] < 0 ? -1 : fork();
  if (child == 0)
    become_job(command, changes, files, &old_mask);
  if (child < 0)
    perror("runup: cannot start a job");
  int event = child > 0 ? supervise(child, &signals, seconds, job) : 0;
  pthread_sigmask(SIG_SETMASK, &old_mask, NULL);
  if (event > 0)
    (void)raise(event);
  job->output = read_and_close(files[0]);
  job->errors = read_and_close(files[1]);
  return child > 0 && job->output && job->errors;
}
