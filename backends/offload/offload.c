#include "offload/offload.h"

const ru_offload *const ru_offloads[] = {
#if RUNUP_HAVE_OPENACC
    &ru_openacc,
#endif
#if RUNUP_HAVE_OPENMP
    &ru_openmp,
#endif
    NULL};

ru_function ru_program_function(const char *name, ru_function linked) {
  /* The weak reference is needed for a static runtime, and comes second: where Kokkos brings
   * libgomp, it carries libgomp's symbol version and passes over another compiler's runtime. */
  ru_function found = ru_find_function(RTLD_DEFAULT, name);
  return found ? found : linked;
}
