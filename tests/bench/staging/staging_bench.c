/* Usage: staging_bench [--rows] LAUNCHER [ARGUMENT...], whose launcher starts two ranks of
 * CUDA-aware Open MPI 5 on this node. --rows prints rows for the table of tests/hardware.
 *
 * It times each exchange in three jobs that take turns: staged, with MPI's CUDA support on, and by
 * hand. Each job's program is added to the end of the launcher's line. */
#include "board.h"
#include "exchanges.h"
#include "median.h"
#include "table.h"

#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

enum { LEAST_ROUNDS = 3, MOST_ROUNDS = 101, SECONDS_FOR_A_ROW = 4, MOST_WORDS = 100 };

static bool prints_rows;
static board *shared;
static char board_path[] = "/tmp/staging_bench.XXXXXX";

/* The programs lie beside this one, so that they can move to another machine. */
static bool start_job(char **launcher, int words, int way) {
  char self[PATH_MAX] = "";
  char program[PATH_MAX];
  if (readlink("/proc/self/exe", self, sizeof self - 1) < 0)
    return false;
  (void)snprintf(program, sizeof program, "%s/bench_%sstaged", dirname(self),
                 way == STAGED ? "" : "un");
  char *own[] = {program, (char[]){(char)('0' + way), '\0'}, board_path, NULL};
  char *line[MOST_WORDS + 4];
  memcpy((void *)line, (void *)launcher, (size_t)words * sizeof *line);
  memcpy((void *)(line + words), (void *)own, sizeof own);
  setenv("OMPI_MCA_opal_cuda_support", way == AWARE ? "1" : "0", 1);
  pid_t job = 0;
  return posix_spawnp(&job, line[0], NULL, NULL, line, environ) == 0;
}

static void wake(int way, order what) {
  shared->order = what;
  for (int rank = 0; rank < 2; rank++)
    sem_post(&shared->turns[way][rank]);
}

static bool give_turn(int way, order what) {
  wake(way, what);
  bool is_done = await(&shared->done);
  return is_done && await(&shared->done);
}

static bool give_all_a_turn(order what) {
  return give_turn(STAGED, what) && give_turn(AWARE, what) && give_turn(BY_HAND, what);
}

typedef struct row {
  int rounds;
  double seconds[WAYS][MOST_ROUNDS], copies[WAYS], waits[WAYS];
} row;

/* A turn lasts some 2 ms, or one run if that is longer. */
static bool measure(row *times, const exchange_kind *kind) {
  shared->runs = 1;
  if (!give_turn(AWARE, RUN))
    return false;
  shared->runs = kind->ending == TEST_PENDING ? 1 : 1 + (int)(0.002 / shared->seconds);
  for (time_t began = time(NULL); times->rounds < MOST_ROUNDS; times->rounds++) {
    if (times->rounds >= LEAST_ROUNDS && time(NULL) - began > SECONDS_FOR_A_ROW)
      break;
    for (int turn = 0; turn < WAYS; turn++) {
      int way = (times->rounds + turn) % WAYS;
      if (!give_turn(way, RUN))
        return false;
      times->seconds[way][times->rounds] = shared->seconds;
      times->copies[way] += shared->copies;
      times->waits[way] += shared->waits;
    }
  }
  return true;
}

static double median_ratio(const row *times, int way, int other) {
  double ratios[MOST_ROUNDS];
  for (int round = 0; round < times->rounds; round++)
    ratios[round] = times->seconds[way][round] / times->seconds[other][round];
  return median(ratios, times->rounds);
}

static double aware_microseconds(row times) {
  return 1e6 * median(times.seconds[AWARE], times.rounds);
}

static void print_line(const row *times, const char *name) {
  printf("%-33s %6.3f %7.3f %8.2f", name, median_ratio(times, STAGED, AWARE),
         median_ratio(times, BY_HAND, AWARE), median_ratio(times, STAGED, BY_HAND));
  printf(" %9.0f", aware_microseconds(*times));
  for (int way = 0; way < WAYS && times->waits[way] >= 0; way++)
    printf(" %7.0f/%-6.0f", times->copies[way] / times->rounds, times->waits[way] / times->rounds);
  puts(shared->has_wrong_bytes ? " wrong bytes" : "");
  (void)fflush(stdout);
}

static void print_hardware_row(const row *times, const char *name) {
  char check[64];
  char seen[128];
  (void)snprintf(check, sizeof check, "Speed: %s", name);
  (void)snprintf(seen, sizeof seen, "staged %.3f and by hand %.3f times the aware MPI's %.0f us",
                 median_ratio(times, STAGED, AWARE), median_ratio(times, BY_HAND, AWARE),
                 aware_microseconds(*times));
  print_row(check, !shared->has_wrong_bytes, seen);
}

static void print_heading(void) {
  printf("%-33s %14s %8s %9s   %s\n", "", "time / aware's", "staged /", "aware,",
         "copies/waits of one rank, if simulated");
  printf("%-33s %6s %7s %8s %9s %10s %14s %14s\n", "Messages in each direction", "staged",
         "by hand", "by hand", "us", "staged", "aware", "by hand");
}

static bool print_table(void) {
  if (!prints_rows)
    print_heading();
  for (shared->kind = 0; shared->kind < EXCHANGE_KINDS; shared->kind++) {
    const exchange_kind *kind = &exchange_kinds[shared->kind];
    row times = {0};
    if (!give_all_a_turn(BEGIN) || !measure(&times, kind) || !give_all_a_turn(END))
      return false;
    (prints_rows ? print_hardware_row : print_line)(&times, kind->name);
    if (shared->has_wrong_bytes)
      return false;
  }
  return true;
}

/* The end of a job interrupts the wait for its turn. */
static void notice_child(int signal) {
  (void)signal;
}

int main(int argc, char **argv) {
  prints_rows = argc > 1 && strcmp(argv[1], "--rows") == 0;
  int words = argc - 1 - prints_rows;
  if (words < 1 || words > MOST_WORDS) {
    (void)fputs("usage: staging_bench [--rows] LAUNCHER -n 2 [ARGUMENT...]\n", stderr);
    return 2;
  }
  if (mkstemp(board_path) < 0 || !(shared = map_board(board_path))) {
    perror(board_path);
    return EXIT_FAILURE;
  }
  sigaction(SIGCHLD, &(struct sigaction){.sa_handler = notice_child}, NULL);
  sem_init(&shared->done, true, 0);
  setenv("RUNUP_HOOK", "off", 1);
  setenv("RUNUP_REPORT", "off", 1);
  bool has_worked = true;
  for (int way = 0; has_worked && way < WAYS; way++) {
    for (int rank = 0; rank < 2; rank++)
      sem_init(&shared->turns[way][rank], true, 0);
    has_worked = start_job(argv + argc - words, words, way);
  }
  has_worked = has_worked && print_table();
  for (int way = 0; way < WAYS; way++)
    wake(way, QUIT);
  (void)signal(SIGCHLD, SIG_DFL);
  for (int status = 0; wait(&status) > 0;)
    has_worked = has_worked && status == 0;
  unlink(board_path);
  if (!has_worked)
    (void)fputs("staging_bench: a job has failed\n", stderr);
  return has_worked ? EXIT_SUCCESS : EXIT_FAILURE;
}
