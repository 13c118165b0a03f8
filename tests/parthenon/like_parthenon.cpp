// Usage: like_parthenon [BLOCK/NAME=VALUE...]. Follows the manual's recipe, around the calls of MPI
// and Kokkos that Parthenon makes.
#include "runup_parthenon.hpp"

#include <mpi.h>
#include <sim.h>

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

constexpr int cells = 20000;
using Block = Kokkos::View<int *, runup::DeviceSpace>;
#ifdef PARTHENON_ENABLE_HOST_COMM_BUFFERS
using Halo = Kokkos::View<int *, runup::StagingSpace>;
#else
using Halo = Block;
#endif

template <class View> void send_to_next_rank(const View &out, const View &in) {
  const int rank = runup_query()->self->rank;
  const int size = runup_query()->size;
  Kokkos::fence();
  if (size > 1)
    MPI_Sendrecv(out.data(), cells, MPI_INT, (rank + 1) % size, 0, in.data(), cells, MPI_INT,
                 (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

void simulate(const Input &input) {
  const auto halo = runup_parthenon::halo_buffer<Halo>("out", cells);
  std::printf("halos in %s memory\n", sim_is_pinned(halo.data()) ? "pinned" : "ordinary");
  send_to_next_rank(halo, runup_parthenon::halo_buffer<Halo>("in", cells));
  if (input.GetString("parthenon/mesh", "refinement") == "adaptive" ||
      input.DoesParameterExist("parthenon/loadbalancing", "balancer"))
    send_to_next_rank(Block("out", cells), Block("in", cells));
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
