/* Times the on-node route. */
#include "expect.h"

int main(void) {
  runup_speed speed = RUNUP_SPEED_INIT;
  EXPECT(runup_init(NULL, NULL, NULL) == RUNUP_OK);
  EXPECT(runup_measure(RUNUP_ROUTE_ON_NODE, &speed) == RUNUP_OK && speed.staged_bandwidth > 0);
  EXPECT(runup_finalize() == RUNUP_OK);
  return test_status();
}
