/* Usage: same_address intact|stale. Sends from the program's first allocation, which a runtime
 * gives the address of the last block that was freed. */
#include "expect.h"

#include "gpu_memory.h"

#include <mpi.h>

static void use_the_check_again(void) {
  runup_speed speed = RUNUP_SPEED_INIT;
  EXPECT(runup_check(NULL) == RUNUP_OK && runup_has(RUNUP_CAP_DEVICE_MPI));
  EXPECT(runup_measure(RUNUP_ROUTE_ON_NODE, &speed) == RUNUP_OK);
}

int main(int argc, char **argv) {
  bool intact = same(argv[argc - 1], "intact");
  EXPECT(runup_init(NULL, NULL, NULL) == RUNUP_OK && runup_has(RUNUP_CAP_DEVICE_MPI));
  if (intact) {
    use_the_check_again();
    int kept = sim_live_allocations(SIM_PLAIN);
    use_the_check_again();
    EXPECT(sim_live_allocations(SIM_PLAIN) == kept);
  }

  int peer = 1 - runup_query()->self->rank;
  int *sent = gpu_allocate(SIM_PLAIN, sizeof *sent);
  int received = 0;
  *(int *)sim_backing(sent) = 42;
  MPI_Sendrecv(sent, 1, MPI_INT, peer, 0, &received, 1, MPI_INT, peer, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
  EXPECT((received == 42) == intact);
  gpu_free(sent);
  EXPECT(runup_finalize() == RUNUP_OK);
  return test_status();
}
