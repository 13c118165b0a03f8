#include <runup/runup.hpp>
#if RUNUP_HAVE_MPI
#include <mpi.h>
#endif

#include <cstdio>

int main(int argc, char **argv) try {
  const runup::ScopeGuard guard(argc, argv);
#if RUNUP_HAVE_MPI
  MPI_Barrier(MPI_COMM_WORLD); // another MPI than runup's would crash on this handle
#endif
  std::printf("ran on %s with %s\n", runup_has(RUNUP_CAP_DEVICE) != 0 ? "a GPU" : "the CPU",
              runup_query()->mpi_library);
} catch (...) {
  return 1;
}
