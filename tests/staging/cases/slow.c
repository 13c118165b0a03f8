/* Programs for the note staging-slow. Their jobs set what a copy costs. */
#include "cases.h"

#include <unistd.h>

static void send_often(int count, int times) {
  int *send = count_up(SIM_PLAIN, count, rank);
  int *receive = count_up(SIM_PLAIN, count, -1);
  for (int i = 0; i < times; i++)
    exchange(send, receive, count, MPI_INT);
  EXPECT(counts_up(receive, count, peer));
}

static void many_small(void) {
  send_often(256, 1000);
}

static void few_large(void) {
  send_often(1 << 22, 6);
}

static void one_small(void) {
  send_often(256, 1);
}

static void mostly_idle(void) {
  one_small();
  sleep(12);
}

static void behind_a_kernel(void) {
  void *buffer = gpu_allocate(SIM_PLAIN, 8);
  EXPECT(sim_launch(NULL, (sim_kernel){.seconds = 1.5}) == 0);
  MPI_Allreduce(MPI_IN_PLACE, buffer, 8, MPI_BYTE, MPI_BOR, MPI_COMM_WORLD);
}

const scenario slow_cases[] = {{"many-small", many_small},
                               {"few-large", few_large},
                               {"one-small", one_small},
                               {"mostly-idle", mostly_idle},
                               {"behind-a-kernel", behind_a_kernel},
                               {0}};
