/* A program whose whole start-up is runup_init. It passes a message round a ring, in device memory
 * if it is told that this works. Rank 0 prints MPI's claim.
 * Usage: one_call yes|no [WORD OF THE REASON] */
#include "expect.h"

#include <mpi.h>
#include <sim.h>

enum { WORDS = 1 << 16, MAX_RANKS = 16 };

static int contexts_at_mpi_init = -1;
static int device_at_mpi_init = -1;

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
  contexts_at_mpi_init = sim_context_count();
  device_at_mpi_init = sim_current_device();
  return PMPI_Init_thread(argc, argv, required, provided);
}

static void expect_distinct_devices(int rank, int size) {
  int devices[MAX_RANKS];
  int own = sim_physical_device(own_device());
  MPI_Allgather(&own, 1, MPI_INT, devices, 1, MPI_INT, MPI_COMM_WORLD);
  for (int other = 0; other < size; other++)
    EXPECT(other == rank || devices[other] != own);
}

static void pass_round_ring(int rank, int size) {
  static int words[WORDS];
  runup_buffer *out = NULL;
  runup_buffer *in = NULL;
  EXPECT(runup_buffer_create(sizeof words, &out) == RUNUP_OK);
  EXPECT(runup_buffer_create(sizeof words, &in) == RUNUP_OK);
  bool on_device = sim_backing(runup_buffer_data(out)) != runup_buffer_data(out);
  EXPECT(on_device == runup_has(RUNUP_CAP_DEVICE_MPI));
  for (int i = 0; i < WORDS; i++)
    words[i] = rank * WORDS + i;
  EXPECT(runup_buffer_copy_in(out, 0, words, sizeof words) == RUNUP_OK);
  int from = (rank + size - 1) % size;
  MPI_Sendrecv(runup_buffer_data(out), WORDS, MPI_INT, (rank + 1) % size, 0, runup_buffer_data(in),
               WORDS, MPI_INT, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  EXPECT(runup_buffer_copy_out(in, 0, words, sizeof words) == RUNUP_OK);
  int wrong = 0;
  for (int i = 0; i < WORDS; i++)
    wrong += words[i] != from * WORDS + i;
  EXPECT(wrong == 0);
  runup_buffer_destroy(in);
  runup_buffer_destroy(out);
}

int main(int argc, char **argv) {
  if (!EXPECT(runup_init(&argc, &argv, NULL) == RUNUP_OK))
    return test_status();
  const runup_info *info = runup_query();
  EXPECT(contexts_at_mpi_init == 1 && device_at_mpi_init == own_device());
  EXPECT(sim_context_count() == 1);
  EXPECT(runup_has(RUNUP_CAP_DEVICE_MPI) == same(argv[1], "yes"));
  EXPECT(argc < 3 || contains(info->device_mpi_reason, argv[2]));
  if (info->self->rank == 0)
    printf("claim=%s\n", info->claim_name);
  expect_distinct_devices(info->self->rank, info->size);
  pass_round_ring(info->self->rank, info->size);
  EXPECT(runup_finalize() == RUNUP_OK);
  return test_status();
}
