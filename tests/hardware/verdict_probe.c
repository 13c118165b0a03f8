/* Usage: verdict_probe works|broken. Compares the verdict under this MPI with the one expected. */
#include "table.h"

#include <runup/runup.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
  runup_options options = RUNUP_OPTIONS_INIT;
  options.report = RUNUP_REPORT_OFF;
  options.sharing = RUNUP_SHARING_ALLOW; /* one GPU is enough */
  bool started = runup_init(NULL, NULL, &options) == RUNUP_OK;
  const runup_info *info = runup_query();
  char check[128];
  char seen[1024];
  (void)snprintf(check, sizeof check, "%d ranks under %s %s", info->size, info->mpi_library,
                 info->mpi_version);
  (void)snprintf(seen, sizeof seen, "claim %s; %s: %s", info->claim_name, info->device_mpi_name,
                 started ? info->device_mpi_reason : runup_last_error());
  if (info->self->rank <= 0)
    print_row(check, info->size > 1 && strcmp(info->device_mpi_name, argv[argc - 1]) == 0, seen);
  runup_finalize();
  return failed_rows == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
