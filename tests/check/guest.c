/* The check leaves the process as it found it, and waits for a rank that is LATE_SECONDS late.
 * If MPI crashes, the handler of the program must still get the signal. */
#include "agreement.h"

#include "gpu_memory.h"

#include <dirent.h>
#include <signal.h>
#include <unistd.h>

enum { SIGNALS = 32 };

typedef struct process {
  struct sigaction actions[SIGNALS];
  sigset_t blocked;
  MPI_Errhandler on_world, on_self;
  int threads;
} process;

static char *arena;

static void own_handler(int number, siginfo_t *info, void *context) {
  (void)context;
  static const char words[] = "the program's handler got the fault\n";
  bool is_fault = number == SIGSEGV && info->si_code == SEGV_ACCERR;
  _exit(is_fault && write(STDERR_FILENO, words, sizeof words - 1) > 0 ? 3 : 4);
}

static int count_threads(void) {
  int count = 0;
  DIR *tasks = opendir("/proc/self/task");
  while (readdir(tasks))
    count++;
  closedir(tasks);
  return count;
}

static process observe(void) {
  process now = {.threads = count_threads()};
  for (int number = 1; number < SIGNALS; number++)
    sigaction(number, NULL, &now.actions[number]);
  pthread_sigmask(SIG_BLOCK, NULL, &now.blocked);
  MPI_Comm_get_errhandler(MPI_COMM_WORLD, &now.on_world);
  MPI_Comm_get_errhandler(MPI_COMM_SELF, &now.on_self);
  return now;
}

static void expect_unchanged(const process *before) {
  /* A joined thread may stay listed for a moment. */
  for (int tries = 0; tries < 500 && count_threads() > before->threads; tries++)
    usleep(10000);
  process after = observe();
  const int flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART | SA_NODEFER;
  for (int number = 1; number < SIGNALS; number++) {
    EXPECT(after.actions[number].sa_sigaction == before->actions[number].sa_sigaction);
    EXPECT((after.actions[number].sa_flags & flags) == (before->actions[number].sa_flags & flags));
    EXPECT(sigismember(&after.blocked, number) == sigismember(&before->blocked, number));
  }
  EXPECT(after.on_world == before->on_world && after.on_self == before->on_self);
  EXPECT(after.threads == before->threads);
}

/* The memory outlives the check, as a pool's does, so that its pages can be looked at. */
static void *lend(size_t bytes, void *context) {
  size_t *lent = context;
  *lent = bytes;
  if (!arena)
    arena = gpu_allocate(SIM_PLAIN, bytes);
  return arena;
}

static void take_back(void *memory, void *context) {
  (void)context;
  EXPECT(memory == arena);
}

static bool cpu_can_read_any(const char *start, size_t bytes) {
  int ends[2];
  bool readable = pipe(ends) != 0;
  for (size_t at = 0; at < bytes && !readable; at += 4096)
    readable = write(ends[1], start + at, 1) == 1;
  close(ends[0]);
  close(ends[1]);
  return readable;
}

int main(int argc, char **argv) {
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  struct sigaction own = {.sa_sigaction = own_handler, .sa_flags = SA_SIGINFO | SA_RESTART};
  sigaction(SIGSEGV, &own, NULL);
  (void)signal(SIGFPE, SIG_IGN);
  process before = observe();

  size_t lent = 0;
  runup_allocator allocator = {sizeof allocator, "an arena", lend, take_back, &lent};
  runup_options options = RUNUP_OPTIONS_INIT;
  options.allocator = &allocator;
  options.kokkos = RUNUP_KOKKOS_LEAVE; /* its OpenMP threads would be counted */
  EXPECT(runup_init(NULL, NULL, &options) == RUNUP_OK);
  runup_verdict first = runup_query()->device_mpi;
  expect_unchanged(&before);

  const char *lateness = getenv("LATE_SECONDS");
  if (lateness && rank == 1)
    sleep((unsigned)strtoul(lateness, NULL, 10));
  EXPECT(runup_check(NULL) == RUNUP_OK);
  EXPECT(first != RUNUP_UNTESTED && runup_query()->device_mpi == first);
  EXPECT(ranks_agree(RUNUP_OK));
  runup_speed speed = RUNUP_SPEED_INIT;
  EXPECT(runup_measure(RUNUP_ROUTE_SELF, &speed) == RUNUP_OK && speed.staged_bandwidth > 0);
  EXPECT((speed.direct_bandwidth > 0) == (first == RUNUP_WORKS));
  expect_unchanged(&before);
  EXPECT(lent > 0 && !cpu_can_read_any(arena, lent));

  gpu_free(arena);
  EXPECT(runup_finalize() == RUNUP_OK);
  MPI_Finalize();
  return test_status();
}
