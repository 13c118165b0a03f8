#include <runup/runup.hpp>

#if RUNUP_HAVE_KOKKOS
#include <Kokkos_Core.hpp>
#endif
#if RUNUP_HAVE_MPI
#include <runup/runup_mpi.h>
#endif

#include <cstdio>
#include <string>

namespace {

bool started() {
  return runup_query()->started != 0;
}

bool all_has_ended() {
  int mpi_ended = 1;
#if RUNUP_HAVE_MPI
  MPI_Finalized(&mpi_ended);
#endif
#if RUNUP_HAVE_KOKKOS
  if (Kokkos::is_initialized())
    return false;
#endif
  return mpi_ended != 0 && !started();
}

// Kokkos itself ends the program if a View outlives it.
bool views_go_first(int argc, char **argv) {
  {
    const runup::ScopeGuard guard(argc, argv);
#if RUNUP_HAVE_KOKKOS
    const Kokkos::View<double *> field("field", 100);
#endif
    { const runup::ScopeGuard nested; }
    if (!started())
      return false;
  }
  return all_has_ended();
}

bool failure_throws(int argc, char **argv) {
  try {
    const runup::ScopeGuard guard(argc, argv, RUNUP_OPTIONS_INIT);
  } catch (const runup::Error &error) {
    return error.status() == RUNUP_ERR_SETTING && all_has_ended() &&
           std::string(error.what()).find("RUNUP_SHARING") != std::string::npos;
  }
  return false;
}

bool exception_alone() {
  try {
    const runup::ScopeGuard guard;
    throw std::runtime_error("the solver diverged");
  } catch (const std::runtime_error &) {
    return all_has_ended();
  }
}

#if RUNUP_HAVE_MPI
bool exception_on_one_rank() {
  try {
    const runup::ScopeGuard guard;
    if (runup_query()->self->rank == 1)
      throw std::runtime_error("the solver diverged");
    MPI_Barrier(MPI_COMM_WORLD);
  } catch (const std::runtime_error &) {
    std::puts("the handler was reached");
    std::fflush(stdout);
    MPI_Abort(MPI_COMM_WORLD, 3);
  }
  return true;
}

bool communicator() {
  MPI_Init(nullptr, nullptr);
  int rank = 0;
  int size = 0;
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, 0, &part);
  {
    const runup::ScopeGuard guard(runup_init_comm(part, nullptr, nullptr, nullptr));
    size = runup_query()->size;
  }
  MPI_Comm_free(&part);
  return !started() && MPI_Finalize() == MPI_SUCCESS && size == (rank == 1 ? 1 : 2);
}
#endif

} // namespace

int main(int argc, char **argv) {
  const std::string name = argv[1];
  const bool passed = (name == "views" && views_go_first(argc, argv)) ||
                      (name == "failure" && failure_throws(argc, argv)) ||
#if RUNUP_HAVE_MPI
                      (name == "exception-on-one-rank" && exception_on_one_rank()) ||
                      (name == "communicator" && communicator()) ||
#endif
                      (name == "exception-alone" && exception_alone());
  return passed ? 0 : 1;
}
