/* bench_staged|bench_unstaged WAY BOARD: a rank of one of staging_bench's jobs. */
#include "board.h"
#include "exchanges.h"
#include "gpu_memory.h"

#include <dlfcn.h>
#include <stdlib.h>

static double total_of(sim_counter counter) {
  __typeof__(&sim_total) total = NULL;
  *(void **)&total = dlsym(RTLD_DEFAULT, "sim_total");
  return total ? (double)total(counter) : -1;
}

static void run(board *shared, const exchange_state *state, int rank) {
  /* A long exchange gains nothing from caches that a run before it has filled. */
  if (shared->runs > 1)
    run_exchange(state);
  double copies = total_of(SIM_QUEUED_COPIES) + total_of(SIM_DRIVER_COPIES);
  double waits = total_of(SIM_WAITS);
  double seconds = 0;
  MPI_Barrier(MPI_COMM_WORLD);
  for (int i = 0; i < shared->runs; i++)
    seconds += run_exchange(state);
  if (rank != 0)
    return;
  copies = total_of(SIM_QUEUED_COPIES) + total_of(SIM_DRIVER_COPIES) - copies;
  shared->seconds = seconds / shared->runs;
  shared->copies = waits < 0 ? -1 : copies / shared->runs;
  shared->waits = waits < 0 ? -1 : (total_of(SIM_WAITS) - waits) / shared->runs;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int size = 0;
  int devices = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  board *shared = argc == 3 ? map_board(argv[2]) : NULL;
  if (!shared || size != 2 || GPU(GetDeviceCount)(&devices) != 0 ||
      GPU(SetDevice)(rank % devices) != 0)
    return EXIT_FAILURE;
  long way = strtol(argv[1], NULL, 10);
  exchange_state state = {0};
  while (await(&shared->turns[way][rank]) && shared->order != QUIT) {
    if (shared->order == BEGIN) {
      state = begin_exchange(shared->kind, way == BY_HAND);
      run_exchange(&state);
    } else if (shared->order == RUN) {
      run(shared, &state, rank);
    } else if (!end_exchange(&state)) {
      shared->has_wrong_bytes = true;
    }
    sem_post(&shared->done);
  }
  MPI_Finalize();
  return EXIT_SUCCESS;
}
