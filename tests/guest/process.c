/* Programs with unusual limits, memory or locale. Each starts MPI first, so that only runup is
 * subject to them. */
#include "scenario.h"

#include <ctype.h>
#include <errno.h>
#include <locale.h>
#include <mpi.h>
#include <pthread.h>
#include <sys/mman.h>

enum { SKIPPED = 77 };

static bool threads_are_refused;

/* As a Fortran program's threadprivate arrays. The C library takes it out of each thread's stack.
 */
static _Thread_local volatile char large_variable[1 << 20];

int pthread_create(pthread_t *thread, const pthread_attr_t *attr, void *(*start_routine)(void *),
                   void *arg) {
  __typeof__(pthread_create) *next = NULL;
  *(void **)&next = dlsym(RTLD_NEXT, "pthread_create");
  return threads_are_refused ? EAGAIN : next(thread, attr, start_routine, arg);
}

static void start(void) {
  runup_options options = RUNUP_OPTIONS_INIT;
  options.kokkos = RUNUP_KOKKOS_LEAVE;
  EXPECT(runup_init(NULL, NULL, &options) == RUNUP_OK);
}

static void end_with_answer(int answer) {
  EXPECT(runup_has(RUNUP_CAP_DEVICE_MPI) == answer);
  EXPECT(runup_finalize() == RUNUP_OK);
}

/* The job hangs, to show that there is a watchdog all the same. */
static void no_room_for_a_default_stack(void) {
  pthread_attr_t huge;
  pthread_attr_init(&huge);
  pthread_attr_setstacksize(&huge, (size_t)1 << 50);
  EXPECT(pthread_setattr_default_np(&huge) == 0);
  large_variable[0] = 1;
  start();
}

static void no_threads(void) {
  threads_are_refused = true;
  start();
  threads_are_refused = false;
  end_with_answer(1);
}

static void bad_check(void) {
  start();
  runup_check_options options = RUNUP_CHECK_OPTIONS_INIT;
  options.check_ops = runup_query()->self->rank == 1 ? 1U << 20 : 0;
  EXPECT(runup_check(&options) == RUNUP_ERR_SETTING && contains(runup_last_error(), "bad-setting"));
  EXPECT(runup_query()->device_mpi == RUNUP_WORKS);
  EXPECT(runup_verdict_of(RUNUP_MEMORY_PLAIN, RUNUP_OP_P2P, RUNUP_ROUTE_ON_NODE) == RUNUP_WORKS);
  end_with_answer(1);
}

static void locked_memory(void) {
  /* Only a process with no limit on locked memory may lock all that it has. */
  if (mlockall(MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT) != 0 || mlockall(MCL_FUTURE) != 0)
    exit(SKIPPED);
  start();
  end_with_answer(0);
}

static void turkish_locale(void) {
  EXPECT(setlocale(LC_ALL, "tr_TR") && tolower('I') != 'i');
  start();
  EXPECT(runup_has(RUNUP_CAP_DEVICE_COLLECTIVES));
  end_with_answer(1);
}

int main(int argc, char **argv) {
  static const scenario scenarios[] = {{"no-room-for-a-default-stack", no_room_for_a_default_stack},
                                       {"no-threads", no_threads},
                                       {"bad-check", bad_check},
                                       {"locked-memory", locked_memory},
                                       {"turkish-locale", turkish_locale},
                                       {0}};
  MPI_Init(&argc, &argv);
  int status = run_scenario(scenarios, argv[argc > 0]);
  MPI_Finalize();
  return status;
}
