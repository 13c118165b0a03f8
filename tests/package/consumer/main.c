#include <runup/runup.h>
#include <stdio.h>

int main(int argc, char **argv) {
  if (runup_init(&argc, &argv, NULL) != RUNUP_OK) {
    fprintf(stderr, "%s\n", runup_last_error());
    runup_finalize();
    return 1;
  }
  const runup_info *info = runup_query();
  printf("rank %d of %d on %s device %d\n", info->self->rank, info->size, info->backend,
         info->self->device ? info->self->device->index : -1);
  int lacks_kokkos = RUNUP_HAVE_KOKKOS && !runup_has(RUNUP_CAP_KOKKOS);
  return runup_finalize() != RUNUP_OK || lacks_kokkos;
}
