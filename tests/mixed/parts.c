/* parts aa-b: splits the world by these letters, and each part calls runup_init_comm; a rank with -
 * stays out. Rank 0 prints each rank's device, how many are in use, and how many ranks got an
 * error. */
#include "expect.h"
#include "sim.h"

#include <runup/runup_mpi.h>

enum { MOST_RANKS = 16, STAYS_OUT = -1, REFUSED = -2 };

static void print_devices(const int *devices, int size) {
  char line[4 * MOST_RANKS] = "";
  unsigned used = 0;
  int placed = 0;
  int refused = 0;
  for (size_t rank = 0; rank < (size_t)size; rank++) {
    line[2 * rank] = ' ';
    line[2 * rank + 1] = (char)(devices[rank] < 0 ? '-' : '0' + devices[rank]);
    used |= devices[rank] < 0 ? 0 : 1U << devices[rank];
    placed += devices[rank] >= 0;
    refused += devices[rank] == REFUSED;
  }
  printf("devices%s\n%d devices for %d ranks, %d refused\n", line, __builtin_popcount(used), placed,
         refused);
}

int main(int argc, char **argv) {
  int rank = 0;
  int size = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (!EXPECT(argc == 2 && strlen(argv[1]) == (size_t)size && size <= MOST_RANKS))
    return test_status();
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, argv[1][rank] == '-' ? MPI_UNDEFINED : argv[1][rank], 0, &part);
  int device = STAYS_OUT;
  if (part != MPI_COMM_NULL) {
    bool started = runup_init_comm(part, NULL, NULL, NULL) == RUNUP_OK;
    device = started ? sim_physical_device(own_device()) : REFUSED;
  }
  int devices[MOST_RANKS];
  MPI_Allgather(&device, 1, MPI_INT, devices, 1, MPI_INT, MPI_COMM_WORLD);
  if (rank == 0)
    print_devices(devices, size);
  if (part != MPI_COMM_NULL) {
    EXPECT(runup_finalize() == RUNUP_OK);
    MPI_Comm_free(&part);
  }
  MPI_Finalize();
  return test_status();
}
