/* Programs that start or end MPI themselves, or bring their own communicator. */
#include "scenario.h"

#include <runup/runup_mpi.h>

static int start_mpi(void) {
  int granted = 0;
  int rank = 0;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &granted);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

static bool mpi_has_ended(void) {
  int ended = 0;
  MPI_Finalized(&ended);
  return ended;
}

static void end_both(void) {
  EXPECT(runup_finalize() == RUNUP_OK);
  if (EXPECT(!mpi_has_ended()))
    MPI_Finalize();
}

static void running_mpi(void) {
  int rank = start_mpi();
  EXPECT(runup_init(NULL, NULL, NULL) == RUNUP_OK);
  EXPECT(own_device() == rank && runup_query()->order == RUNUP_ORDER_MPI_FIRST);
  EXPECT(runup_query()->thread_level == RUNUP_THREAD_SERIALIZED);
  end_both();
}

static void twice(void) {
  int rank = start_mpi();
  runup_options options = RUNUP_OPTIONS_INIT;
  options.kokkos = RUNUP_KOKKOS_LEAVE;
  EXPECT(runup_init(NULL, NULL, &options) == RUNUP_OK && runup_finalize() == RUNUP_OK);
  EXPECT(runup_init(NULL, NULL, &options) == RUNUP_OK);
  EXPECT(own_device() == rank && sim_context_count() == 1);
  EXPECT(!same(runup_query()->self->binding, "map") && runup_finalize() == RUNUP_OK);

  /* The KOKKOS_DEVICE_ID that runup exported is not the user's, and must not beat this. */
  options.device_map = "3,2";
  EXPECT(runup_init(NULL, NULL, &options) == RUNUP_OK);
  EXPECT(own_device() == 3 - rank && finding_named("device-moved"));
  end_both();
}

/* The last rank takes device 0, which by itself looks like no choice at all. */
static void programs_devices(void) {
  int size = 0;
  int rank = start_mpi();
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  choose_device(size - 1 - rank);
  EXPECT(runup_init(NULL, NULL, NULL) == RUNUP_OK);
  EXPECT(own_device() == size - 1 - rank && sim_context_count() == 1);
  end_both();
}

static void no_device_after_mpi(void) {
  start_mpi();
  EXPECT(runup_init(NULL, NULL, NULL) == RUNUP_ERR_DEVICE);
  EXPECT(contains(runup_last_error(), "[no-device]"));
  EXPECT(contains(runup_last_error(), "MPI_Init") && !contains(runup_last_error(), "RUNUP_ORDER"));
  end_both();
}

static void framework_ends_mpi(void) {
  EXPECT(runup_init(NULL, NULL, NULL) == RUNUP_OK);
  MPI_Finalize();
  EXPECT(runup_check(NULL) == RUNUP_ERR_STATE && contains(runup_last_error(), "MPI"));
  EXPECT(runup_node_comm() == MPI_COMM_NULL);
  EXPECT(runup_finalize() == RUNUP_OK);
}

static void after_mpi_ended(void) {
  start_mpi();
  MPI_Finalize();
  EXPECT(runup_init(NULL, NULL, NULL) == RUNUP_ERR_STATE && sim_event_count() == 0);
  EXPECT(runup_finalize() == RUNUP_OK);
}

static void failed_init_ends_mpi(void) {
  EXPECT(runup_init(NULL, NULL, NULL) == RUNUP_ERR_SETTING);
  EXPECT(runup_finalize() == RUNUP_OK && mpi_has_ended());
}

/* Both halves live on one node, and must not take the same devices. */
static void halves(void) {
  int rank = start_mpi();
  MPI_Comm half;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, 0, &half);
  EXPECT(runup_init_comm(half, NULL, NULL, NULL) == RUNUP_OK);
  MPI_Comm_free(&half);
  EXPECT(runup_query()->size == 2 && runup_query()->self->rank == rank / 2);
  EXPECT(own_device() == rank && !finding_named("launcher-mismatch"));
  EXPECT(runup_check(NULL) == RUNUP_OK && runup_has(RUNUP_CAP_DEVICE_MPI));
  end_both();
}

static void halves_without_local_rank(void) {
  MPI_Comm half;
  MPI_Comm_split(MPI_COMM_WORLD, start_mpi() % 2, 0, &half);
  EXPECT(runup_init_comm(half, NULL, NULL, NULL) == RUNUP_OK);
  MPI_Comm_free(&half);
  const runup_finding *finding = finding_named("bound-late");
  EXPECT(finding && finding->severity == RUNUP_SEVERITY_WARNING);
  end_both();
}

static void bad_communicators(void) {
  EXPECT(runup_init_comm(MPI_COMM_SELF, NULL, NULL, NULL) == RUNUP_ERR_STATE);
  EXPECT(runup_finalize() == RUNUP_OK);
  start_mpi();
  EXPECT(runup_init_comm(MPI_COMM_NULL, NULL, NULL, NULL) == RUNUP_ERR_ARGUMENT);
  EXPECT(runup_node_comm() == MPI_COMM_NULL);
  end_both();
}

static void node_communicator(void) {
  EXPECT(runup_init_comm(MPI_COMM_WORLD, NULL, NULL, NULL) == RUNUP_OK);
  const runup_rank *self = runup_query()->self;
  int rank = -1;
  int size = -1;
  int lowest = -1;
  MPI_Comm_rank(runup_node_comm(), &rank);
  MPI_Comm_size(runup_node_comm(), &size);
  MPI_Allreduce(&self->rank, &lowest, 1, MPI_INT, MPI_MIN, runup_node_comm());
  EXPECT(rank == self->local_rank && size == self->local_size);
  EXPECT(same(self->host, "A") ? size == 3 && lowest == 0 : size == 1 && lowest == 3);
  MPI_Errhandler handler;
  MPI_Comm_get_errhandler(runup_node_comm(), &handler);
  EXPECT(handler == MPI_ERRORS_ARE_FATAL);
  MPI_Errhandler_free(&handler);
  EXPECT(runup_finalize() == RUNUP_OK && mpi_has_ended());
}

static void moved_by_framework(void) {
  EXPECT(runup_init(NULL, NULL, NULL) == RUNUP_OK);
  int rank = runup_query()->self->rank;
  choose_device(0);
  EXPECT(runup_check(NULL) == RUNUP_OK);
  const runup_finding *moved = finding_named("device-moved");
  EXPECT(moved && same(moved->ranks, "1") && finding_named("device-shared"));
  EXPECT(own_device() == 0);

  choose_device(rank);
  EXPECT(runup_check(NULL) == RUNUP_OK);
  EXPECT(own_device() == rank && !finding_named("device-shared"));
  EXPECT(runup_finalize() == RUNUP_OK);
}

int main(int argc, char **argv) {
  static const scenario scenarios[] = {{"running-mpi", running_mpi},
                                       {"twice", twice},
                                       {"programs-devices", programs_devices},
                                       {"no-device-after-mpi", no_device_after_mpi},
                                       {"framework-ends-mpi", framework_ends_mpi},
                                       {"after-mpi-ended", after_mpi_ended},
                                       {"failed-init-ends-mpi", failed_init_ends_mpi},
                                       {"halves", halves},
                                       {"bad-communicators", bad_communicators},
                                       {"node-communicator", node_communicator},
                                       {"moved-by-framework", moved_by_framework},
                                       {"halves-without-local-rank", halves_without_local_rank},
                                       {0}};
  return run_scenario(scenarios, argv[argc > 0]);
}
