/* Compares single answers. Usage: operations P2P ALLREDUCE, each "works" or "broken".
 * Rank 0 prints MPI's claim. */
#include "expect.h"

static bool is(runup_operation operation, runup_route route, const char *word) {
  return runup_verdict_of(RUNUP_MEMORY_PLAIN, operation, route) ==
         (same(word, "works") ? RUNUP_WORKS : RUNUP_BROKEN);
}

int main(int argc, char **argv) {
  runup_options options = RUNUP_OPTIONS_INIT;
  options.device_mpi = RUNUP_DEVICE_MPI_LATER;
  EXPECT(runup_init(&argc, &argv, &options) == RUNUP_OK);
  EXPECT(runup_query()->device_mpi == RUNUP_UNTESTED && !runup_has(RUNUP_CAP_DEVICE_MPI));

  EXPECT(runup_check(NULL) == RUNUP_OK);
  EXPECT(runup_verdict_of(RUNUP_MEMORY_PLAIN, RUNUP_OP_ALLREDUCE, RUNUP_ROUTE_GROUP) ==
         RUNUP_UNTESTED);

  runup_check_options check = RUNUP_CHECK_OPTIONS_INIT;
  check.check_ops = RUNUP_OPS_COLLECTIVES;
  EXPECT(runup_check(&check) == RUNUP_OK);
  EXPECT(is(RUNUP_OP_P2P, RUNUP_ROUTE_ON_NODE, argv[1]));
  EXPECT(runup_query()->node_count == 1 || is(RUNUP_OP_P2P, RUNUP_ROUTE_BETWEEN_NODES, argv[1]));
  EXPECT(is(RUNUP_OP_ALLREDUCE, RUNUP_ROUTE_GROUP, argv[2]));
  EXPECT(runup_has(RUNUP_CAP_DEVICE_MPI) == same(argv[1], "works"));
  EXPECT(same(argv[2], "works") || !runup_has(RUNUP_CAP_DEVICE_COLLECTIVES));
  if (runup_query()->self->rank == 0)
    printf("claim=%s\n", runup_query()->claim_name);
  EXPECT(runup_finalize() == RUNUP_OK);
  return test_status();
}
