#include "cli/unfinished_report.h"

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

/* Only the pages that are written take memory. */
static part head = {.capacity = 16 << 10};
static part body = {.capacity = 64 << 20};
static int open_pipe = -1; /* only this process has this end, so it closes when the process ends */
static pid_t printer;

static bool share(part *each) {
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

static void print(const part *each) {
  const char *text = each->buffers[*each->current];
  for (size_t left = strlen(text); left > 0;) {
    ssize_t written = write(STDOUT_FILENO, text, left);
    if (written < 0 && errno != EINTR && errno != EAGAIN)
      return;
    text += written > 0 ? written : 0;
    left -= written > 0 ? (size_t)written : 0;
  }
}

/* A launcher ends a rank by signals to its process group, so this leaves that group. */
static _Noreturn void print_when_orphaned(const int pipe_ends[2]) {
  close(pipe_ends[1]);
  setsid();
  (void)signal(SIGTERM, SIG_IGN);
  for (char nothing = 0; read(pipe_ends[0], &nothing, 1) < 0 && errno == EINTR;)
    ;
  if (head.buffers[*head.current][0]) {
    print(&head);
    print(&body);
  }
  _exit(0);
}

void unfinished_report_begin(void) {
  int pipe_ends[2];
  if (printer || !share(&head) || !share(&body) || pipe2(pipe_ends, O_CLOEXEC) != 0)
    return;
  printer = fork();
  if (printer == 0)
    print_when_orphaned(pipe_ends);
  close(pipe_ends[0]);
  if (printer > 0)
    open_pipe = pipe_ends[1];
  else
    close(pipe_ends[1]);
}

void unfinished_report_set_head(const char *text) {
  set(&head, text);
}

void unfinished_report_set_body(const char *text) {
  set(&body, text);
}

void unfinished_report_cancel(void) {
  if (open_pipe < 0)
    return;
  set(&head, "");
  close(open_pipe);
  open_pipe = -1;
  waitpid(printer, NULL, 0);
}
