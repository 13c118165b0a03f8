/* runup_choose, and then runup_init: two meetings in one job, which must agree. The argument lists
 * each local rank's device, one digit each; without it the choice must be refused. */
#include "expect.h"
#include "sim.h"

int main(int argc, char **argv) {
  runup_status status = runup_choose(NULL);
  const runup_rank *self = runup_query()->self;
  int chosen = own_device();
  EXPECT(sim_context_count() == 0 && !runup_query()->started);
  if (argc < 2) {
    EXPECT(status == RUNUP_ERR_PLACEMENT);
    puts(runup_last_error());
  } else if (EXPECT(status == RUNUP_OK && (size_t)self->local_size == strlen(argv[1]))) {
    EXPECT(chosen == argv[1][self->local_rank] - '0');
  }
  EXPECT(runup_init(NULL, NULL, NULL) == RUNUP_ERR_STATE && runup_finalize() == RUNUP_OK);
  EXPECT(runup_choose(NULL) == RUNUP_ERR_STATE && runup_finalize() == RUNUP_OK);
  EXPECT(runup_finalize() == RUNUP_OK);

  if (status == RUNUP_OK) {
    EXPECT(runup_init(NULL, NULL, NULL) == RUNUP_OK && own_device() == chosen);
    EXPECT(runup_finalize() == RUNUP_OK);
  }
  return test_status();
}
