// An error handler throws out of each kind of wait. The list has a receive that is too short, one
// that is done by then, and one whose message comes only afterwards.
#include "gpu_memory.h"

#include <array>
#include <cstdio>
#include <mpi.h>
#include <stdexcept>

namespace {

using Requests = std::array<MPI_Request, 3>;

void throw_error(MPI_Comm *, int *, ...) {
  throw std::runtime_error("MPI has failed");
}

void finish_some(int way, Requests &requests, int count) {
  std::array<int, 3> indices{};
  std::array<MPI_Status, 3> statuses{};
  int done = 0;
  if (way == 0)
    MPI_Waitany(count, requests.data(), indices.data(), MPI_STATUS_IGNORE);
  else if (way == 1)
    MPI_Testany(count, requests.data(), indices.data(), &done, statuses.data());
  else if (way == 2)
    MPI_Waitsome(count, requests.data(), &done, indices.data(), statuses.data());
  else if (way == 3)
    MPI_Testsome(count, requests.data(), &done, indices.data(), statuses.data());
  else if (way == 4)
    MPI_Waitall(2, requests.data(), statuses.data());
  else
    MPI_Testall(2, requests.data(), &done, statuses.data());
}

bool loses_nothing(int way, int peer) {
  const std::array<int, 2> numbers{10 + way, 20 + way};
  auto *receive = static_cast<int *>(gpu_allocate(SIM_PLAIN, 3 * sizeof(int)));
  Requests requests{};
  for (int i = 0; i < 3; i++)
    MPI_Irecv(receive + i, 1, MPI_INT, peer, i, MPI_COMM_WORLD, &requests[i]);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Ssend(numbers.data(), 1, MPI_INT, peer, 0, MPI_COMM_WORLD);
  MPI_Send(numbers.data(), 2, MPI_INT, peer, 1, MPI_COMM_WORLD);
  MPI_Barrier(MPI_COMM_WORLD);
  const int *seen = static_cast<const int *>(sim_backing(receive));
  try {
    for (;;)
      finish_some(way, requests, 3);
  } catch (const std::runtime_error &) {
    if (way >= 2 && seen[0] != numbers[0])
      return false;
  }
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Send(&numbers[1], 1, MPI_INT, peer, 2, MPI_COMM_WORLD);
  if (way < 2) // the others have finished it, though MPICH 5 may have left its handle in the list
    MPI_Wait(requests.data(), MPI_STATUS_IGNORE);
  MPI_Wait(&requests[2], MPI_STATUS_IGNORE);
  return seen[0] == numbers[0] && seen[2] == numbers[1];
}

} // namespace

int main() {
  MPI_Init(nullptr, nullptr);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_Comm_create_errhandler(throw_error, &handler);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
  MPI_Errhandler_free(&handler);
  for (int way = 0; way < 6; way++)
    if (!loses_nothing(way, 1 - rank)) {
      std::fprintf(stderr, "way %d has lost a receive\n", way);
      MPI_Abort(MPI_COMM_WORLD, 1);
    }
  return MPI_Finalize();
}
