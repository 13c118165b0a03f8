#include "staging/transfer.h"

#include <stdlib.h>
#include <sys/param.h>

int ru_error_class(int code) {
  int error_class = code;
  if (code != MPI_SUCCESS)
    PMPI_Error_class(code, &error_class);
  return error_class;
}

bool ru_transfer_load(const ru_transfer *transfer, ru_copies *copies) {
  return ru_copy_to_pinned(&transfer->send, copies) &&
         ru_copy_to_pinned(&transfer->receive, copies);
}

/* MPI libraries keep a message's length in bytes, so this holds for a receive of any type. */
static int64_t bytes_received(const MPI_Status *status) {
  int was_cancelled = 0;
  MPI_Count bytes = 0;
  PMPI_Test_cancelled(status, &was_cancelled);
  if (!was_cancelled)
    PMPI_Get_elements_x(status, MPI_BYTE, &bytes);
  return MAX(bytes, 0);
}

void ru_transfer_deliver(ru_transfer *transfer, const MPI_Status *status, int code,
                         ru_copies *copies) {
  bool was_active = transfer->is_active;
  transfer->is_active = false;
  if (!was_active || transfer->receive.block_count == 0)
    return;
  if (transfer->goes_by_status && (code == MPI_SUCCESS || ru_error_class(code) == MPI_ERR_TRUNCATE))
    ru_copy_from_pinned(&transfer->receive, bytes_received(status), copies);
  else if (code == MPI_SUCCESS)
    ru_copy_from_pinned(&transfer->receive, INT64_MAX, copies);
}

void ru_transfer_free(ru_transfer *transfer) {
  if (!transfer)
    return;
  int device = MAX(transfer->send.device, transfer->receive.device);
  ru_staged_buffer_free(&transfer->send);
  ru_staged_buffer_free(&transfer->receive);
  free(transfer);
  if (!ru_pinned_has_surplus())
    return;
  ru_copies copies;
  ru_copies_begin(&copies);
  if (ru_copies_use_device(&copies, device))
    ru_pinned_trim();
  ru_copies_finish(&copies);
}
