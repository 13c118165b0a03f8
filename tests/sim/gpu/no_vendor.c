/* A host build has no vendor calls; the shim still needs the event log. */
#include "core.h"

int sim_driver_error(void) {
  return SIM_OK;
}
