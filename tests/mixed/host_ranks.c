/* host_ranks COUNT works|broken: COUNT ranks must get GPUs of their own, and the others none. Every
 * rank then uses the rest of the interface, and must get the same answers. */
#include "expect.h"
#include "sim.h"

#include <runup/runup_mpi.h>

static int sum_of(int value) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  return value;
}

static void expect_answers(int gpu_ranks, bool works) {
  const runup_info *info = runup_query();
  bool has_gpu = info->self->device != NULL;
  EXPECT(sum_of(has_gpu) == gpu_ranks && (!has_gpu || info->self->device->ranks == 1));
  EXPECT(sim_context_count() == has_gpu);
  EXPECT(!runup_has(RUNUP_CAP_DEVICE) && runup_has(RUNUP_CAP_PEERS_VISIBLE));
  EXPECT(runup_has(RUNUP_CAP_DEVICE_MPI) == works);
  EXPECT(info->device_mpi == (works ? RUNUP_WORKS : RUNUP_BROKEN));
  EXPECT(runup_verdict_of(RUNUP_MEMORY_PLAIN, RUNUP_OP_P2P, RUNUP_ROUTE_ON_NODE) ==
         info->device_mpi);
}

static void pass_buffers_round(bool works) {
  int rank = runup_query()->self->rank;
  int size = runup_query()->size;
  int received = -1;
  runup_buffer *out = NULL;
  runup_buffer *in = NULL;
  EXPECT(runup_buffer_create(sizeof rank, &out) == RUNUP_OK);
  EXPECT(runup_buffer_create(sizeof rank, &in) == RUNUP_OK);
  EXPECT(runup_buffer_on_device(out) == (works && own_device() >= 0));
  runup_buffer_copy_in(out, 0, &rank, sizeof rank);
  MPI_Sendrecv(runup_buffer_data(out), 1, MPI_INT, (rank + 1) % size, 0, runup_buffer_data(in), 1,
               MPI_INT, (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  runup_buffer_copy_out(in, 0, &received, sizeof received);
  EXPECT(received == (rank + size - 1) % size);
  runup_buffer_destroy(out);
  runup_buffer_destroy(in);
}

int main(int argc, char **argv) {
  if (!EXPECT(argc == 3) || !EXPECT(runup_init(NULL, NULL, NULL) == RUNUP_OK))
    return test_status();
  int gpu_ranks = (int)strtol(argv[1], NULL, 10);
  bool works = same(argv[2], "works");
  expect_answers(gpu_ranks, works);
  pass_buffers_round(works);
  EXPECT(runup_check(NULL) == RUNUP_OK);
  expect_answers(gpu_ranks, works);

  runup_speed speed = RUNUP_SPEED_INIT;
  EXPECT(runup_measure(RUNUP_ROUTE_SELF, &speed) == RUNUP_OK && speed.direct_bandwidth > 0);
  MPI_Comm sharers = MPI_COMM_NULL;
  EXPECT(runup_device_comm_create(&sharers) == RUNUP_OK);
  if (EXPECT((sharers != MPI_COMM_NULL) == (own_device() >= 0)) && own_device() >= 0)
    MPI_Comm_free(&sharers);
  EXPECT(runup_finalize() == RUNUP_OK);
  return test_status();
}
