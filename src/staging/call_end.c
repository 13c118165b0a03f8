#include "staging/call_end.h"

#include "staging/freed_requests.h"

static void raise_error(int code, ru_error_target target) {
  if (target.file)
    PMPI_File_call_errhandler(*target.file, code);
  else if (target.window)
    PMPI_Win_call_errhandler(*target.window, code);
  else
    PMPI_Comm_call_errhandler(target.comm ? *target.comm : MPI_COMM_WORLD, code);
}

int ru_end_call(int code, int own_error, bool can_finish, ru_error_target target) {
  int late_error = can_finish ? ru_deliver_freed_receives() : MPI_SUCCESS;
  ru_reclaim_freed_sends();
  ru_layer_leave();
  if (own_error == MPI_SUCCESS)
    own_error = late_error;
  if (own_error == MPI_SUCCESS)
    return code;
  raise_error(own_error, target);
  return own_error;
}
