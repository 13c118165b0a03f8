/* An MPI program that knows nothing of runup, and prints what it finds after MPI_Init.
 * Its argument names the call: MPI_Init (the default), MPI_Init_thread or no-arguments. After that
 * call it sets its mask to $LATE_MASK, and selects device 0 if $TAKES_DEVICE_0 is set.
 */
#include "sim.h"

#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int start(int *argc, char ***argv, int *level) {
  const char *call = *argc > 1 ? (*argv)[1] : "MPI_Init";
  if (strcmp(call, "MPI_Init_thread") == 0)
    return MPI_Init_thread(argc, argv, MPI_THREAD_MULTIPLE, level);
  return strcmp(call, "no-arguments") == 0 ? MPI_Init(NULL, NULL) : MPI_Init(argc, argv);
}

static const char *shown(const char *variable) {
  const char *value = getenv(variable);
  return value ? value : "unset";
}

int main(int argc, char **argv) {
  int level = -1;
  if (start(&argc, &argv, &level) != MPI_SUCCESS)
    return EXIT_FAILURE;
  if (level < 0)
    MPI_Query_thread(&level);
  const char *mask = getenv("LATE_MASK");
  if (mask) {
    setenv("CUDA_VISIBLE_DEVICES", mask, 1);
    setenv("ZE_AFFINITY_MASK", mask, 1);
  }
  if (getenv("TAKES_DEVICE_0"))
    sim_select(0);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Errhandler handler;
  MPI_Comm_get_errhandler(MPI_COMM_WORLD, &handler);
  printf("rank %d: device %d, contexts %d, KOKKOS_DEVICE_ID %s, KOKKOS_MAP_DEVICE_ID_BY %s, bound "
         "%s MPI, threads %s, arguments %d\n",
         rank, sim_current_device(), sim_context_count(), shown("KOKKOS_DEVICE_ID"),
         shown("KOKKOS_MAP_DEVICE_ID_BY"), sim_before("select", "MPI_Init") ? "before" : "after",
         level == MPI_THREAD_SINGLE     ? "single"
         : level == MPI_THREAD_MULTIPLE ? "multiple"
                                        : "other",
         argc);
  /* Under HIP, staging keeps a byte by which it notices a reset. */
  int kept = dlsym(RTLD_DEFAULT, "hipMalloc") && dlsym(RTLD_DEFAULT, "runup_staging_library");
  bool left_alone = handler == MPI_ERRORS_ARE_FATAL && sim_live_allocations(SIM_ANY_KIND) <= kept &&
                    sim_count("MPI_Init", SIM_ANY_DEVICE) <= 1;
  bool has_kokkos = dlsym(RTLD_DEFAULT, "_ZN6Kokkos8finalizeEv") != NULL;
  if (!left_alone || has_kokkos)
    printf("the hook left something behind, or loaded Kokkos\n");
  MPI_Errhandler_free(&handler);
  MPI_Barrier(MPI_COMM_WORLD);
  return MPI_Finalize() == MPI_SUCCESS && left_alone && !has_kokkos ? EXIT_SUCCESS : EXIT_FAILURE;
}
