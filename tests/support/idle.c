/* MPI spins while it waits. Jobs have more ranks than a small machine has CPUs, and run side by
 * side, so this preloaded library lets a waiting rank sleep now and then. */
#include <dlfcn.h>
#include <sched.h>
#include <time.h>

enum { TURNS_BETWEEN_SLEEPS = 8, POLLS_IN_A_TURN = 64, SLEEP_NANOSECONDS = 100000 };

/* A real yield beside a busy process costs a whole time slice, for every failed MPI_Test. */
int sched_yield(void) {
  static _Thread_local unsigned turns;
  if (++turns % TURNS_BETWEEN_SLEEPS == 0)
    nanosleep(&(struct timespec){.tv_nsec = SLEEP_NANOSECONDS}, NULL);
  return 0;
}

/* MPICH never yields, and polls through this. */
unsigned ucp_worker_progress(void *worker);
unsigned ucp_worker_progress(void *worker) {
  static _Thread_local unsigned (*next)(void *);
  static _Thread_local unsigned idle_polls;
  if (!next) /* Open MPI loads UCX privately, where RTLD_NEXT does not look */
    *(void **)&next = dlsym(dlopen("libucp.so.0", RTLD_LAZY | RTLD_NOLOAD), __func__);
  unsigned events = next(worker);
  idle_polls = events ? 0 : idle_polls + 1;
  if (idle_polls > 0 && idle_polls % POLLS_IN_A_TURN == 0)
    sched_yield();
  return events;
}
