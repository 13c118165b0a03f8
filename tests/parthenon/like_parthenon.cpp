// Usage: like_parthenon [BLOCK/NAME=VALUE...]. Follows the manual's recipe, around the calls of MPI
// and Kokkos that Parthenon makes.
#include "runup_parthenon.hpp"

#include <mpi.h>
#include <runup/runup_kokkos.hpp>

#include <cstdio>
#include <string>
#include <utility>
#include <vector>

namespace {

class Input {
public:
  explicit Input(std::vector<std::string> words) : lines(std::move(words)) {}
  bool DoesParameterExist(const std::string &block, const std::string &name) const {
    return !GetString(block, name).empty();
  }
  std::string GetString(const std::string &block, const std::string &name) const {
    const std::string key = block + "/" + name + "=";
    for (const std::string &line : lines)
      if (line.rfind(key, 0) == 0)
        return line.substr(key.size());
    return "";
  }

private:
  std::vector<std::string> lines;
};

template <class Space> void send_to_next_rank() {
  constexpr int cells = 20000;
  const int rank = runup_query()->self->rank;
  const int size = runup_query()->size;
  const Kokkos::View<int *, Space> out("out", cells);
  const Kokkos::View<int *, Space> in("in", cells);
  Kokkos::fence();
  if (size > 1)
    MPI_Sendrecv(out.data(), cells, MPI_INT, (rank + 1) % size, 0, in.data(), cells, MPI_INT,
                 (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

void simulate(const Input &input) {
#ifdef PARTHENON_ENABLE_HOST_COMM_BUFFERS
  send_to_next_rank<runup::StagingSpace>();
#else
  send_to_next_rank<runup::DeviceSpace>();
#endif
  if (input.GetString("parthenon/mesh", "refinement") == "adaptive" ||
      input.DoesParameterExist("parthenon/loadbalancing", "balancer"))
    send_to_next_rank<runup::DeviceSpace>();
}

} // namespace

int main(int argc, char **argv) try {
  const runup::ScopeGuard guard(argc, argv, runup_parthenon::options());
  Kokkos::initialize(argc, argv);
  const Input input({argv + 1, argv + argc});
  const bool runs = runup_parthenon::can_run(input);
  if (runs)
    simulate(input);
  Kokkos::finalize();
  MPI_Finalize();
  std::puts(runs ? "finished" : "stopped in time");
} catch (...) {
  return 1;
}
