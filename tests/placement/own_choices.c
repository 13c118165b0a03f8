/* Programs that use the GPU or MPI by themselves, of which the audit must tell the truth. */
#include "scenario.h"

#include <runup/runup_mpi.h>

/* A context that the program made before init is not MPI's doing. */
static void earlier_context(void) {
  choose_device(2);
  choose_device(1);
  EXPECT(runup_init(NULL, NULL, NULL) == RUNUP_OK && own_device() == 1);
  EXPECT(!finding_named("stray-context"));
  EXPECT(runup_finalize() == RUNUP_OK);
}

static void moves_after_init(void) {
  EXPECT(runup_init(NULL, NULL, NULL) == RUNUP_OK && runup_query()->self->bound_before_mpi);
  choose_device(2);
  EXPECT(runup_check(NULL) == RUNUP_OK && own_device() == 2);
  EXPECT(same(runup_query()->self->binding, "program"));
  EXPECT(!runup_query()->self->bound_before_mpi);
  EXPECT(runup_finalize() == RUNUP_OK);
}

/* The devices that this communicator leaves free may be those of the node's other ranks. */
static void part_of_the_node(void) {
  MPI_Init(NULL, NULL);
  runup_options options = RUNUP_OPTIONS_INIT;
  options.report = RUNUP_REPORT_SUMMARY;
  EXPECT(runup_init_comm(MPI_COMM_SELF, NULL, NULL, &options) == RUNUP_OK);
  EXPECT(!finding_named("device-idle"));
  EXPECT(runup_finalize() == RUNUP_OK);
  MPI_Finalize();
}

int main(int argc, char **argv) {
  static const scenario scenarios[] = {{"earlier-context", earlier_context},
                                       {"moves-after-init", moves_after_init},
                                       {"part-of-the-node", part_of_the_node},
                                       {0}};
  return run_scenario(scenarios, argv[argc > 0]);
}
