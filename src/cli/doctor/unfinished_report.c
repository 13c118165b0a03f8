#include "cli/doctor/unfinished_report.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* Each part has two buffers, so that one is whole whenever the writer dies. */
typedef struct part {
  char *buffers[2];
  size_t capacity;
  atomic_int *current;
} part;

static part heads[FORM_COUNT], bodies[FORM_COUNT];
static int open_pipe = -1; /* only this process has this end, so it closes when the process ends */
static pid_t printer;

/* Only the pages that are written take memory. */
static bool share(part *each, size_t capacity) {
  each->capacity = capacity;
  char *memory = mmap(NULL, sizeof *each->current + (2 * each->capacity), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED)
    return false;
  each->current = (atomic_int *)memory;
  each->buffers[0] = memory + sizeof *each->current;
  each->buffers[1] = each->buffers[0] + each->capacity;
  return true;
}

static void set(const part *each, const char *text) {
  size_t bytes = text ? strlen(text) + 1 : 0;
  if (open_pipe < 0 || bytes == 0 || bytes > each->capacity)
    return;
  memcpy(each->buffers[!*each->current], text, bytes);
  *each->current = !*each->current;
}

static void print(int file, const part *each) {
  const char *text = each->buffers[*each->current];
  for (size_t left = strlen(text); left > 0;) {
    ssize_t written = write(file, text, left);
    if (written < 0 && errno != EINTR && errno != EAGAIN)
      return;
    text += written > 0 ? written : 0;
    left -= written > 0 ? (size_t)written : 0;
  }
}

/* A launcher ends a rank by signals to its process group, so this leaves that group. */
static _Noreturn void print_when_orphaned(const int pipe_ends[2], report_form on_stdout,
                                          const char *json_path) {
  close(pipe_ends[1]);
  setsid();
  (void)signal(SIGTERM, SIG_IGN);
  for (char nothing = 0; read(pipe_ends[0], &nothing, 1) < 0 && errno == EINTR;)
    ;
  if (!heads[AS_JSON].buffers[*heads[AS_JSON].current][0])
    _exit(0);
  int file = json_path ? open(json_path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666) : -1;
  print(file, &heads[AS_JSON]);
  print(file, &bodies[AS_JSON]);
  print(STDOUT_FILENO, &heads[on_stdout]);
  print(STDOUT_FILENO, &bodies[on_stdout]);
  _exit(0);
}

void unfinished_report_begin(report_form on_stdout, const char *json_path) {
  int pipe_ends[2];
  for (report_form form = 0; form < FORM_COUNT; form++)
    if (!share(&heads[form], 16 << 10) || !share(&bodies[form], 64 << 20))
      return;
  if (pipe2(pipe_ends, O_CLOEXEC) != 0)
    return;
  printer = fork();
  if (printer == 0)
    print_when_orphaned(pipe_ends, on_stdout, json_path);
  close(pipe_ends[0]);
  if (printer > 0)
    open_pipe = pipe_ends[1];
  else
    close(pipe_ends[1]);
}

void unfinished_report_set_head(report_form form, const char *text) {
  set(&heads[form], text);
}

void unfinished_report_set_body(report_form form, const char *text) {
  set(&bodies[form], text);
}

void unfinished_report_cancel(void) {
  if (open_pipe < 0)
    return;
  set(&heads[AS_JSON], "");
  close(open_pipe);
  open_pipe = -1;
  waitpid(printer, NULL, 0);
}
