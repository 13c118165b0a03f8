/* MPI's queries for GPU support. Under RUNUP_CLAIM=yes they answer for MPI and staging together. */
#include "api/preload.h"
#include "base/symbol.h"
#include "base/system.h"
#include "check/mpi_library.h"
#include "settings/settings.h"
#include "staging/layer.h"

/* runup itself asks while the layer is paused, and gets MPI's own answer. */
static bool claims(void) {
  const ru_staging_calls *staging = ru_own_staging_calls();
  if (ru_layer_is_in_runup() || !staging || staging->only_watches)
    return false;
  return ru_setting_is(ru_environ(), "RUNUP_CLAIM", "yes") ||
         (!ru_setting_is(ru_environ(), "RUNUP_CLAIM", "keep") &&
          ru_library_is_loaded("librunup_gpu_aware_mpi.so"));
}

static int answer(const char *name) {
  int (*next)(void);
  if (claims())
    return 1;
  if (RU_FIND_FUNCTION(next, RTLD_NEXT, name))
    return next();
  return ru_layer_is_in_runup() ? RU_NO_SUCH_QUERY : 0;
}

// NOLINTNEXTLINE(readability-redundant-declaration)
RUNUP_API int MPIX_GPU_query_support(int gpu_type, int *is_supported);
int MPIX_GPU_query_support(int gpu_type, int *is_supported) {
  int (*next)(int, int *);
  if (is_supported && gpu_type == ru_backend->mpi.mpich_gpu_type && claims()) {
    *is_supported = 1;
    return MPI_SUCCESS;
  }
  return RU_FIND_FUNCTION(next, RTLD_NEXT, __func__) ? next(gpu_type, is_supported)
                                                     : MPI_ERR_UNSUPPORTED_OPERATION;
}

#define QUERY(name)                                                                                \
  RUNUP_API int name(void); /* NOLINT(readability-redundant-declaration): MPICH has some */        \
  int name(void) {                                                                                 \
    return answer(__func__);                                                                       \
  }

RU_QUERIES /* from the build: a QUERY for each name of this vendor's GPUs */
