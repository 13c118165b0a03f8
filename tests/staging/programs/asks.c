/* test_staging_asks [runup-init]: prints what MPI's queries answer for this build's vendor. */
#include "base/symbol.h"

#include <mpi.h>
#include <runup/runup.h>
#include <stdio.h>

static int ask(const char *name) {
  int (*query)(void);
  return RU_FIND_FUNCTION(query, RTLD_DEFAULT, name) && query();
}

static int ask_for_type(int type) {
  int (*query)(int, int *);
  int yes = 0;
  return RU_FIND_FUNCTION(query, RTLD_DEFAULT, "MPIX_GPU_query_support") &&
         query(type, &yes) == MPI_SUCCESS && yes;
}

int main(int argc, char **argv) {
  const char *const names[] = {"MPIX_Query_cuda_support", "MPIX_Query_ze_support",
                               "MPIX_Query_hip_support"};
  int own = RUNUP_HAVE_CUDA ? 0 : RUNUP_HAVE_LEVEL_ZERO ? 1 : 2;
  int other = (own + 1) % 3;
  runup_options options = RUNUP_OPTIONS_INIT;
  options.kokkos = RUNUP_KOKKOS_LEAVE;
  MPI_Init(&argc, &argv);
  if (argc > 1 && runup_init(NULL, NULL, &options) == RUNUP_OK)
    printf("runup's claim is %s\n", runup_query()->claim_name);
  printf("own vendor %d %d, other vendor %d %d\n",
         ask(RUNUP_HAVE_HIP ? "MPIX_Query_rocm_support" : names[own]), ask_for_type(own),
         ask(names[other]), ask_for_type(other));
  runup_finalize();
  return MPI_Finalize();
}
