/* Prints the job's network levels and, for each, the size and first rank of every rank's
 * communicator: "xname: cabinet 2 [2@0 2@0 1@2]". */
#include "expect.h"
#include "whole_lines.h"

#include <runup/runup_mpi.h>

enum { MOST_RANKS = 16 };

static void print_level(int index, const runup_level *level) {
  int rank = runup_query()->self->rank;
  MPI_Comm comm = MPI_COMM_NULL;
  if (!EXPECT(runup_level_comm_create(index, &comm) == RUNUP_OK))
    return;
  int own[2] = {0, rank};
  int all[MOST_RANKS][2];
  MPI_Comm_size(comm, &own[0]);
  MPI_Bcast(&own[1], 1, MPI_INT, 0, comm);
  MPI_Comm_free(&comm);
  MPI_Gather(own, 2, MPI_INT, all[0], 2, MPI_INT, 0, MPI_COMM_WORLD);
  if (rank != 0)
    return;
  printf(" %s %d (", level->name, level->count);
  for (int other = 0; other < runup_query()->size; other++)
    printf("%s%d@%d", other ? " " : "", all[other][0], all[other][1]);
  printf(")");
}

static void expect_refusal(int level, MPI_Comm *comm) {
  EXPECT(runup_level_comm_create(level, comm) == RUNUP_ERR_ARGUMENT);
  EXPECT(!comm || *comm == MPI_COMM_NULL);
}

int main(int argc, char **argv) {
  const runup_network *network = NULL;
  MPI_Comm comm = MPI_COMM_WORLD;
  EXPECT(runup_survey_network(&network) == RUNUP_ERR_STATE && !network->levels[0]);
  EXPECT(runup_level_comm_create(0, &comm) == RUNUP_ERR_STATE && comm == MPI_COMM_NULL);

  runup_options options = RUNUP_OPTIONS_INIT;
  options.gpu = RUNUP_GPU_OFF;
  options.kokkos = RUNUP_KOKKOS_LEAVE;
  if (EXPECT(runup_init(&argc, &argv, &options) == RUNUP_OK && runup_query()->size <= MOST_RANKS)) {
    int rank = runup_query()->self->rank;
    int count = 0;
    EXPECT(runup_survey_network(&network) == RUNUP_OK);
    print_whole_lines();
    if (rank == 0)
      printf("%s:", network->source);
    for (; network->levels[count]; count++)
      print_level(count, network->levels[count]);
    if (rank == 0)
      printf("\n");
    expect_refusal(count, &comm);
    expect_refusal(-1, &comm);
    expect_refusal(rank, &comm);
    expect_refusal(0, rank == 1 ? NULL : &comm);
    EXPECT(runup_device_comm_create(&comm) == RUNUP_OK && comm == MPI_COMM_NULL);
  }
  EXPECT(runup_finalize() == RUNUP_OK);
  return test_status();
}
