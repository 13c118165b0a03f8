#include "staging/transfer.h"

#include "staging/lock.h"

#include <stdlib.h>
#include <sys/param.h>

int ru_error_class(int code) {
  int error_class = code;
  if (code != MPI_SUCCESS)
    PMPI_Error_class(code, &error_class);
  return error_class;
}

/* Each step of a program needs about as many as the last, so finished ones are kept, up to 32 MiB.
 */
enum { MOST_SPARES = (32 << 20) / sizeof(ru_transfer) };
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ru_transfer *spares;
static int spare_count;

ru_transfer *ru_transfer_new(void) {
  ru_lock(&lock);
  ru_transfer *transfer = spares;
  if (transfer) {
    spares = transfer->next;
    spare_count--;
  }
  ru_unlock(&lock);
  if (!transfer)
    transfer = malloc(sizeof *transfer);
  if (transfer)
    *transfer = (ru_transfer){.send.device = -1, .receive.device = -1};
  return transfer;
}

static void keep_as_spare(ru_transfer *transfer) {
  ru_lock(&lock);
  bool has_room = spare_count < MOST_SPARES;
  if (has_room) {
    transfer->next = spares;
    spares = transfer;
    spare_count++;
  }
  ru_unlock(&lock);
  if (!has_room)
    free(transfer);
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
  keep_as_spare(transfer);
  if (!ru_pinned_has_surplus())
    return;
  ru_copies copies;
  ru_copies_begin(&copies);
  if (ru_copies_use_device(&copies, device))
    ru_pinned_trim();
  ru_copies_finish(&copies);
}
