/* The same start-up through runup, with its defaults. */
#include "figures.h"

#include <runup/runup.h>

int main(int argc, char **argv) {
  runup_options options = RUNUP_OPTIONS_INIT;
  options.report = RUNUP_REPORT_OFF; /* a plain MPI would be warned of in every job */
  if (runup_init(&argc, &argv, &options) != RUNUP_OK) {
    (void)fprintf(stderr, "%s\n", runup_last_error());
    runup_finalize();
    return EXIT_FAILURE;
  }
  const runup_info *info = runup_query();
  int rank = info->self->rank;
  for (const runup_step *const *step = info->steps; rank == 0 && *step; step++)
    print_time((*step)->name, 1e3 * (*step)->seconds);
  if (rank == 0)
    printf("device buffers work\t%d\n", runup_has(RUNUP_CAP_DEVICE_MPI));
  double started = now_ms();
  runup_finalize();
  if (rank == 0) {
    print_time("finalize", now_ms() - started);
    print_peak_memory();
  }
  return EXIT_SUCCESS;
}
