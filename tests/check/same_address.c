/* Usage: same_address intact|stale. Sends from the program's first allocation, which a runtime
 * gives the address of the last block that was freed. */
#include "expect.h"

#include "gpu_memory.h"

#include <mpi.h>

static void expect_a_limit_on_kept_memory(void) {
  enum { CHECKS = 90, BLOCKS_IN_THE_LIMIT = 86 };
  for (int i = 0; i < CHECKS; i++)
    (void)runup_check(NULL);
  EXPECT(sim_live_allocations(SIM_PLAIN) <= BLOCKS_IN_THE_LIMIT);
}

int main(int argc, char **argv) {
  bool intact = same(argv[argc - 1], "intact");
  EXPECT(runup_init(NULL, NULL, NULL) == RUNUP_OK && runup_has(RUNUP_CAP_DEVICE_MPI));
  runup_speed speed = RUNUP_SPEED_INIT;
  EXPECT(!intact || runup_measure(RUNUP_ROUTE_ON_NODE, &speed) == RUNUP_OK);

  int peer = 1 - runup_query()->self->rank;
  int *sent = gpu_allocate(SIM_PLAIN, sizeof *sent);
  int received = 0;
  *(int *)sim_backing(sent) = 42;
  MPI_Sendrecv(sent, 1, MPI_INT, peer, 0, &received, 1, MPI_INT, peer, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
  EXPECT((received == 42) == intact);
  gpu_free(sent);
  if (intact)
    expect_a_limit_on_kept_memory();
  EXPECT(runup_finalize() == RUNUP_OK);
  return test_status();
}
