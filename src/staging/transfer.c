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

/* ---- Making and freeing ---- */

/* Each step of a program needs about as many as the last, so finished ones are kept for good. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ru_transfer *spares;

RU_NOT_INLINED static void make_spares(void) {
  enum { AT_ONCE = 256 };
  ru_transfer *made = aligned_alloc(_Alignof(ru_transfer), AT_ONCE * sizeof *made);
  for (int i = AT_ONCE - 1; made && i >= 0; i--) {
    made[i].next = spares;
    spares = &made[i];
  }
}

static ru_transfer *take_spare(ru_copies *copies) {
  ru_lock(&lock);
  if (!spares)
    make_spares();
  ru_transfer *transfer = spares;
  if (transfer) {
    spares = transfer->next;
    __builtin_prefetch(spares);
  }
  ru_unlock(&lock);
  if (!transfer)
    ru_staging_lacks_memory(&copies->error);
  return transfer;
}

static void keep_as_spare(ru_transfer *transfer) {
  ru_lock(&lock);
  transfer->next = spares;
  spares = transfer;
  ru_unlock(&lock);
}

ru_transfer *ru_transfer_of_array(const ru_buffer_parameters *given, int64_t bytes, int device,
                                  bool receives, ru_copies *copies) {
  ru_pinned pinned = ru_copies_take_pinned(copies, device, bytes, receives);
  ru_transfer *transfer = pinned.bytes ? take_spare(copies) : NULL;
  if (!transfer) {
    ru_pinned_return(pinned);
    return NULL;
  }
  *transfer = (ru_transfer){.device = (short)device,
                            .is_array = true,
                            .receives = receives,
                            .goes_by_status = true,
                            .array = {(uintptr_t)ru_pointer_at(given->address), bytes, pinned}};
  ru_set_pointer(given->address, pinned.bytes);
  return transfer;
}

ru_transfer *ru_transfer_of_buffers(int send_device, int receive_device, ru_copies *copies) {
  ru_staged_buffers *buffers = malloc(sizeof *buffers);
  ru_transfer *transfer = buffers ? take_spare(copies) : NULL;
  if (!transfer) {
    free(buffers);
    ru_staging_lacks_memory(&copies->error);
    return NULL;
  }
  *buffers = (ru_staged_buffers){.send.device = send_device, .receive.device = receive_device};
  *transfer = (ru_transfer){.device = (short)MAX(send_device, receive_device), .buffers = buffers};
  return transfer;
}

RU_NOT_INLINED static void unpin_surplus(int device) {
  ru_copies copies;
  ru_copies_begin(&copies);
  if (ru_copies_use_device(&copies, device))
    ru_pinned_trim();
  ru_copies_finish(&copies);
}

void ru_transfer_free(ru_transfer *transfer) {
  if (!transfer)
    return;
  int device = transfer->device;
  if (transfer->is_array) {
    ru_pinned_return(transfer->array.pinned);
  } else {
    ru_staged_buffer_free(&transfer->buffers->send);
    ru_staged_buffer_free(&transfer->buffers->receive);
    free(transfer->buffers);
  }
  keep_as_spare(transfer);
  if (ru_pinned_has_surplus())
    unpin_surplus(device);
}

/* ---- Copying ---- */

static bool copy_array(const ru_transfer *transfer, int64_t most_bytes, ru_copies *copies) {
  const ru_staged_array *array = &transfer->array;
  return ru_copies_use_device(copies, transfer->device) &&
         ru_copies_add_bytes(copies, array->address, array->pinned.bytes,
                             MIN(array->bytes, most_bytes), transfer->receives);
}

bool ru_transfer_load(const ru_transfer *transfer, ru_copies *copies) {
  if (transfer->is_array)
    return transfer->receives || copy_array(transfer, INT64_MAX, copies);
  return ru_copy_to_pinned(&transfer->buffers->send, copies) &&
         ru_copy_to_pinned(&transfer->buffers->receive, copies);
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
  if (!was_active || !transfer->receives)
    return;
  if (code != MPI_SUCCESS &&
      !(transfer->goes_by_status && ru_error_class(code) == MPI_ERR_TRUNCATE))
    return;
  int64_t most_bytes = transfer->goes_by_status ? bytes_received(status) : INT64_MAX;
  if (transfer->is_array)
    copy_array(transfer, most_bytes, copies);
  else
    ru_copy_from_pinned(&transfer->buffers->receive, most_bytes, copies);
}
