#include "launcher/flux.h"

#include "base/call.h"
#include "base/system.h"
#include "base/text.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* It gives `per_node` tasks to each of `nodes` nodes in turn, and does that `repeats` times. */
typedef struct block {
  int first_node, nodes, per_node, repeats;
} block;

static bool next_number(const char **rest, int *number) {
  const char *start = *rest + strspn(*rest, "[], ");
  size_t length = strspn(start, "0123456789");
  *rest = start + length;
  return ru_parse_count((ru_span){start, length}, number);
}

static bool next_block(const char **rest, block *next) {
  return next_number(rest, &next->first_node) && next_number(rest, &next->nodes) &&
         next_number(rest, &next->per_node) && next_number(rest, &next->repeats);
}

/* -1 unless the blocks have `size` tasks. */
static long long node_of(const char *blocks, int rank, int size) {
  long long node = -1;
  long long first = 0;
  for (block each; first <= size && next_block(&blocks, &each);) {
    long long in_round = (long long)each.nodes * each.per_node;
    if (in_round > INT_MAX)
      return -1;
    if (rank >= first && rank < first + (in_round * each.repeats))
      node = each.first_node + ((rank - first) % in_round / each.per_node);
    first += in_round * each.repeats;
  }
  return first == size ? node : -1;
}

int ru_flux_tasks_beside(const char *task_map, int rank, int size) {
  static const char start[] = "{\"version\":1,\"map\":";
  if (!ru_starts_with(task_map, start))
    return -1;
  const char *blocks = task_map + strlen(start);
  long long node = node_of(blocks, rank, size);
  int tasks = 0;
  for (block each; node >= 0 && next_block(&blocks, &each);)
    if (node >= each.first_node && node - each.first_node < each.nodes)
      tasks += each.per_node * each.repeats;
  return node < 0 ? -1 : tasks;
}

static bool is_flux_shell(int process) {
  char path[32];
  char name[32];
  RU_FORMAT(path, "/proc/%d/comm", process);
  ru_read_line(path, "", name, sizeof name);
  return strstr(name, "flux-shell") != NULL;
}

/* It has no deadline, since MPI would take an answer that was left behind for its own. The shell
 * answers from memory, once all of the job's tasks have started. */
static bool read_answer(int connection, char *line, size_t capacity) {
  struct pollfd readable = {.fd = connection, .events = POLLIN};
  size_t length = 0;
  for (char letter = 0; letter != '\n';) {
    poll(&readable, 1, -1);
    ssize_t got = recv(connection, &letter, 1, MSG_DONTWAIT);
    if (got == 0 || (got < 0 && errno != EINTR && errno != EAGAIN))
      return false;
    if (got == 1 && length + 1 < capacity)
      line[length++] = letter;
  }
  line[length] = '\0';
  return true;
}

int ru_ask_flux_shell(int connection, int peer, int rank, int size) {
  /* The shell ignores the name of the store, and answers this outside a PMI session too. */
  static const char question[] = "cmd=get kvsname=job key=flux.taskmap\n";
  char answer[1200]; /* a value has at most 1024 bytes */
  if (!is_flux_shell(peer))
    return -1;
  ru_note_call(RU_CALLEE_RANKS, "a question to Flux's shell");
  /* The processes that one task starts share its connection. */
  bool locked = lockf(connection, F_LOCK, 0) == 0;
  bool answered =
      send(connection, question, strlen(question), MSG_NOSIGNAL) == (ssize_t)strlen(question) &&
      read_answer(connection, answer, sizeof answer);
  if (locked && lockf(connection, F_ULOCK, 0) != 0)
    return -1;
  const char *value = answered ? strstr(answer, " value=") : NULL;
  return value ? ru_flux_tasks_beside(value + strlen(" value="), rank, size) : -1;
}
