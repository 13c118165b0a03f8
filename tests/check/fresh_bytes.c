/* No two device messages of two checks, one of them deep, may begin with the same bytes. Otherwise
 * an MPI that delivers an earlier message again, from a cache or a staging buffer, could pass. */
#include "expect.h"
#include "sim.h"

#include <dlfcn.h>
#include <mpi.h>
#include <stdint.h>

enum { MOST_MESSAGES = 4096, BURST = 80 };

static uint64_t beginnings[MOST_MESSAGES];
static int message_count;

int MPI_Isend(const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
              MPI_Request *request) {
  int (*next)(const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *) = NULL;
  void *address = dlsym(RTLD_NEXT, "MPI_Isend");
  memcpy((void *)&next, (void *)&address, sizeof address);
  if (sim_lookup(buffer, NULL) && EXPECT(message_count < MOST_MESSAGES))
    memcpy(&beginnings[message_count++], sim_backing(buffer), sizeof *beginnings);
  return next(buffer, count, type, to, tag, comm, request);
}

int main(void) {
  runup_check_options check = RUNUP_CHECK_OPTIONS_INIT;
  check.deep = 1;
  check.check_ops = RUNUP_OPS_P2P;
  EXPECT(runup_init(NULL, NULL, NULL) == RUNUP_OK && runup_check(&check) == RUNUP_OK);
  EXPECT(runup_has(RUNUP_CAP_DEVICE_MPI) && message_count > BURST);

  int repeats = 0;
  for (int later = 0; later < message_count; later++)
    for (int earlier = 0; earlier < later; earlier++)
      repeats += beginnings[earlier] == beginnings[later];
  EXPECT(repeats == 0);
  EXPECT(runup_finalize() == RUNUP_OK);
  return test_status();
}
