/* A program that calls runup_init itself, under the hook. With an argument it starts MPI first. */
#include "expect.h"
#include "sim.h"

#include <mpi.h>

int main(int argc, char **argv) {
  bool own_mpi = argc > 1;
  if (own_mpi)
    MPI_Init(&argc, &argv);
  runup_options options = RUNUP_OPTIONS_INIT;
  options.check_ops = RUNUP_OPS_COLLECTIVES;
  options.device_map = own_mpi ? NULL : "3,2";
  EXPECT(runup_init(&argc, &argv, &options) == RUNUP_OK);

  /* The program's options hold, and not the hook's. */
  EXPECT(runup_has(RUNUP_CAP_DEVICE_COLLECTIVES));
  EXPECT(runup_has(RUNUP_CAP_KOKKOS) == RUNUP_HAVE_KOKKOS);
  EXPECT(own_device() == (own_mpi ? 0 : 3 - runup_query()->self->rank));
  EXPECT(own_mpi || getenv("KOKKOS_DEVICE_ID") == NULL);
  EXPECT(sim_context_count() == 1);
  EXPECT(sim_count("MPI_Init", SIM_ANY_DEVICE) == 1);

  EXPECT(runup_finalize() == RUNUP_OK);
  int ended = 0;
  MPI_Finalized(&ended);
  EXPECT(ended == !own_mpi);
  if (own_mpi)
    MPI_Finalize();
  return test_status();
}
