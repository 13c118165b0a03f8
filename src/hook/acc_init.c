/* The hook has given OpenACC its device, and GCC's acc_init ends the program if that is active. */
#include "offload/offload.h"

RUNUP_API void acc_init(int type);

/* Like acc_init, acc_set_device_type starts the device, but it accepts one that runs. */
void acc_init(int type) {
  void (*next)(int);
  if (RU_FIND_FUNCTION(next, RTLD_NEXT, ru_openacc_has_device() ? "acc_set_device_type" : __func__))
    next(type);
}
