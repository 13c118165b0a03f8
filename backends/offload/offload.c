#include "offload/offload.h"

#include <dlfcn.h>
#include <string.h>

const ru_offload *const ru_offloads[] = {
#ifdef WITH_OPENACC
    &ru_openacc,
#endif
#ifdef WITH_OPENMP
    &ru_openmp,
#endif
    NULL};

ru_function ru_program_function(const char *name, ru_function linked) {
  /* The weak reference is needed for a static runtime, and comes second: where Kokkos brings
   * libgomp, it carries libgomp's symbol version and passes over another compiler's runtime. */
  void *address = dlsym(RTLD_DEFAULT, name);
  ru_function found = linked;
  if (address)
    memcpy(&found, &address, sizeof address);
  return found;
}
