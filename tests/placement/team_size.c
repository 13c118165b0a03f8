/* A rank that is moved to one CPU keeps a team size that was asked for: by OMP_NUM_THREADS, or
 * without that by a call. */
#include "expect.h"

/* Declared here, since not every tool that reads this file finds GCC's omp.h. */
int omp_get_max_threads(void);
void omp_set_num_threads(int threads);

int main(void) {
  if (!getenv("OMP_NUM_THREADS"))
    omp_set_num_threads(3);
  int asked_for = omp_get_max_threads();
  runup_options options = RUNUP_OPTIONS_INIT;
  options.kokkos = RUNUP_KOKKOS_LEAVE; /* it may set the size itself */
  EXPECT(runup_init(NULL, NULL, &options) == RUNUP_OK);
  EXPECT(!contains(runup_query()->self->cpus, "-"));
  EXPECT(omp_get_max_threads() == asked_for);
  EXPECT(runup_finalize() == RUNUP_OK);
  return test_status();
}
