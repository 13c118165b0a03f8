/* An OpenACC or OpenMP program on GCC's libgomp and its NVIDIA plug-in. Data moves; no kernel runs.
 * Each rank expects the device of its own number. With the argument "hooked" it starts MPI, and
 * with a second argument then OpenACC too. */
#include "expect.h"
#include "sim.h"

#include <mpi.h>
#include <pthread.h>

enum { COUNT = 64 };

#ifndef _OPENMP
#include <openacc.h>

static int directive_device(void) {
  return acc_get_device_num(acc_device_nvidia);
}

static void *copy_to_device(int *values) {
  return acc_copyin(values, COUNT * sizeof *values);
}
#else
int omp_get_default_device(void); /* clang-tidy cannot read GCC's omp.h */

static int directive_device(void) {
  return omp_get_default_device();
}

static void *copy_to_device(int *values) {
#pragma omp target enter data map(to : values [0:COUNT])
  void *copy = NULL;
#pragma omp target data use_device_ptr(values)
  copy = values;
  return copy;
}
#endif

static int wanted;

static void *in_new_thread(void *unused) {
  EXPECT(runup_bind_thread() == RUNUP_OK);
  EXPECT(directive_device() == wanted);
  return unused;
}

static void expect_data_on_own_device(void) {
  static int values[COUNT] = {[COUNT - 1] = 42};
  EXPECT(directive_device() == wanted);
  const void *copy = copy_to_device(values);
  EXPECT(sim_device_of(copy) == wanted);
  EXPECT(((const int *)sim_backing(copy))[COUNT - 1] == 42);
  EXPECT(sim_context_count() == 1);
}

int main(int argc, char **argv) {
  bool hooked = argc > 1 && same(argv[1], "hooked");
  if (hooked)
    MPI_Init(&argc, &argv);
  else
    EXPECT(runup_init(&argc, &argv, NULL) == RUNUP_OK);
#ifndef _OPENMP
  if (argc > 2)
    acc_init(acc_device_nvidia);
#endif
  MPI_Comm_rank(MPI_COMM_WORLD, &wanted);
  expect_data_on_own_device();
  if (hooked)
    return MPI_Finalize() + test_status();

  EXPECT(runup_verdict_of(RUNUP_MEMORY_PROGRAM, RUNUP_OP_P2P, RUNUP_ROUTE_SELF) == RUNUP_WORKS);
  pthread_t thread;
  EXPECT(pthread_create(&thread, NULL, in_new_thread, NULL) == 0 && !pthread_join(thread, NULL));
  runup_finalize();
  return test_status();
}
