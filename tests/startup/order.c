/* Reads the order of calls from the simulated GPU's log.
 * Usage: order gpu-first|mpi-first|late DEVICE... with one device for each rank. */
#include "expect.h"

#include <sim.h>

static void expect_start(const char *order, int device) {
  EXPECT(own_device() == device);
  EXPECT(sim_context_count() == 1 && sim_has_context(device));
  EXPECT(sim_count("switch", SIM_ANY_DEVICE) == 0);
  EXPECT(sim_before("MPI_Init-returned", "allocate"));
  EXPECT(KOKKOS_USES_GPU || sim_live_allocations(SIM_ANY_KIND) == 0);
  EXPECT(runup_has(RUNUP_CAP_DEVICE_MPI));
  EXPECT(runup_query()->self->bound_before_mpi == same(order, "gpu-first"));
  if (same(order, "mpi-first")) {
    EXPECT(sim_before("MPI_Init-returned", "first-call"));
    EXPECT(runup_query()->order == RUNUP_ORDER_MPI_FIRST);
    return;
  }
  EXPECT(sim_before("first-call", "MPI_Init"));
  if (same(order, "late"))
    EXPECT(sim_before("MPI_Init-returned", "context"));
  else
    EXPECT(sim_before("context", "MPI_Init") && sim_find("MPI_Init", device) >= 0);
}

int main(int argc, char **argv) {
  if (!EXPECT(runup_init(&argc, &argv, NULL) == RUNUP_OK) ||
      !EXPECT(argc == 2 + runup_query()->size))
    return test_status();
  int device = (int)strtol(argv[2 + runup_query()->self->rank], NULL, 10);
  expect_start(argv[1], device);
  /* Only the stand-in Kokkos leaves marks. */
  bool kokkos_is_logged = sim_find("Kokkos::initialize", SIM_ANY_DEVICE) >= 0;
  EXPECT(kokkos_is_logged == KOKKOS_IS_STAND_IN);
  EXPECT(!kokkos_is_logged || sim_before("MPI_Init-returned", "Kokkos::initialize"));

  EXPECT(runup_finalize() == RUNUP_OK);
  EXPECT(sim_find("MPI_Finalize", device) >= 0);
  EXPECT(!kokkos_is_logged || sim_before("Kokkos::finalize", "MPI_Finalize"));
  EXPECT(sim_live_allocations(SIM_ANY_KIND) == 0);
  EXPECT(sim_count("reset", SIM_ANY_DEVICE) == 0);
  return test_status();
}
