/* Programs that use the GPU before they call runup, or say what they were built for. */
#include "gpu_memory.h"
#include "scenario.h"

#include <runup/runup_mpi.h>

static const size_t most_of_a_device = (size_t)12 << 30;

static int launchers_rank(void) {
  const char *rank = getenv("RANK");
  return rank ? (int)strtol(rank, NULL, 10) : 0;
}

static void expect_no_alarm(runup_status status) {
  EXPECT(status == RUNUP_OK && own_device() >= 0);
  EXPECT(!finding_named("device-busy"));
  EXPECT(runup_finalize() == RUNUP_OK);
}

/* Only rank 0 allocates. The simulator shows that to the other ranks through SIM_USED_MIB. */
static void allocates_first(void) {
  void *memory = launchers_rank() == 0 ? gpu_allocate(SIM_PLAIN, most_of_a_device) : NULL;
  EXPECT(memory || launchers_rank() > 0);
  expect_no_alarm(runup_init(NULL, NULL, NULL));
}

static void part_of_the_node(void) {
  MPI_Init(NULL, NULL);
  expect_no_alarm(runup_init_comm(MPI_COMM_SELF, NULL, NULL, NULL));
  MPI_Finalize();
}

static void chooses_by_rank(void) {
  MPI_Init(NULL, NULL);
  choose_device(launchers_rank());
  EXPECT(runup_init(NULL, NULL, NULL) == RUNUP_OK && own_device() == launchers_rank());
  EXPECT(runup_finalize() == RUNUP_OK);
  MPI_Finalize();
}

static void stays_on_device_0(void) {
  MPI_Init(NULL, NULL);
  choose_device(0);
  EXPECT(runup_init(NULL, NULL, NULL) == RUNUP_OK && own_device() == 0);
  EXPECT(runup_finalize() == RUNUP_OK);
  MPI_Finalize();
}

static void built_for(void) {
  runup_options options = RUNUP_OPTIONS_INIT;
  options.architectures = getenv("BUILT_FOR");
  runup_status status = runup_init(NULL, NULL, &options);
  EXPECT(status == RUNUP_OK || (status == RUNUP_ERR_DEVICE && finding_named("wrong-architecture")));
  printf("%s, %s a GPU\n", status == RUNUP_OK ? "started" : "refused",
         runup_has(RUNUP_CAP_DEVICE) || own_device() >= 0 ? "with" : "without");
  EXPECT(runup_finalize() == RUNUP_OK);
}

int main(int argc, char **argv) {
  static const scenario scenarios[] = {{"allocates-first", allocates_first},
                                       {"part-of-the-node", part_of_the_node},
                                       {"chooses-by-rank", chooses_by_rank},
                                       {"stays-on-device-0", stays_on_device_0},
                                       {"built-for", built_for},
                                       {0}};
  return run_scenario(scenarios, argv[argc > 0]);
}
