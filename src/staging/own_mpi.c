#include "staging/own_mpi.h"

#include "comm/comm.h"
#include "staging/layer.h"

#include <dlfcn.h>

ru_own_mpi ru_find_own_mpi(void) {
  char version[1024];
  Dl_info where;
  ru_comm_library_text(version, sizeof version);
  ru_own_mpi mpi = {ru_mpi_identify(version), RUNUP_CLAIM_NONE, ""};
  ru_layer_pause(true);
  if (ru_has_world())
    mpi.claim = ru_mpi_claim(&mpi.library, ru_backend);
  ru_layer_pause(false);
  if (dladdr(dlsym(RTLD_NEXT, "PMPI_Initialized"), &where))
    mpi.path = where.dli_fname;
  return mpi;
}
