#include "staging/transfer.h"

#include <stdlib.h>
#include <sys/param.h>

int ru_error_class(int code) {
  int error_class = code;
  if (code != MPI_SUCCESS)
    PMPI_Error_class(code, &error_class);
  return error_class;
}

ru_transfer *ru_transfer_create(const ru_buffer_call *call, ru_watched_request *watched) {
  ru_transfer *transfer = malloc(sizeof *transfer);
  if (transfer)
    *transfer = (ru_transfer){.watched = watched,
                              .has_request = call->request != NULL,
                              .is_persistent = call->form == RU_PERSISTENT,
                              .is_active = call->form != RU_PERSISTENT,
                              .comm = call->on.comm ? *call->on.comm : MPI_COMM_NULL};
  return transfer;
}

bool ru_transfer_load(ru_transfer *transfer, ru_copies *copies) {
  ru_staged_buffer *receive = &transfer->receive;
  if (receive->length == RU_LENGTH_FROM_STATUS)
    ru_early_prepare(receive, transfer->has_request ? &transfer->early : NULL);
  if (!ru_copy_to_host(&transfer->send, copies) || !ru_copy_to_host(receive, copies))
    return false;
  /* Without memory to compare with, all of the buffer is delivered. */
  if (receive->length == RU_LENGTH_FROM_CHANGES && ru_copies_wait(copies) &&
      (receive->before || (receive->before = malloc((size_t)receive->bytes))))
    memcpy(receive->before, receive->host->bytes, (size_t)receive->bytes);
  return true;
}

/* MPI libraries keep a message's length in bytes, so this holds for a receive of any type. */
static int64_t length_in_status(const MPI_Status *status) {
  int was_cancelled = 0;
  MPI_Count bytes = 0;
  PMPI_Test_cancelled(status, &was_cancelled);
  if (!was_cancelled)
    PMPI_Get_elements_x(status, MPI_BYTE, &bytes);
  return MAX(bytes, 0);
}

void ru_transfer_deliver(ru_transfer *transfer, const MPI_Status *status, int code,
                         ru_copies *copies) {
  if (!transfer->is_active)
    return;
  transfer->is_active = false;
  int64_t end = code == MPI_SUCCESS || transfer->receive.before ? INT64_MAX : 0;
  if (transfer->receive.length == RU_LENGTH_FROM_STATUS &&
      (code == MPI_SUCCESS || ru_error_class(code) == MPI_ERR_TRUNCATE))
    end = status ? length_in_status(status) : ru_transfer_has_begun(transfer) * INT64_MAX;
  if (!ru_early_withdraw(&transfer->early, end) && end > 0)
    ru_copy_to_buffer(&transfer->receive, end, copies);
}

void ru_transfer_expect_more(ru_transfer *transfer) {
  ru_staged_buffer *receive = &transfer->receive;
  if (transfer->is_active || transfer->is_persistent || !receive->before)
    return;
  memcpy(receive->before, receive->host->bytes, (size_t)receive->bytes);
  transfer->is_active = true;
}

bool ru_transfer_has_begun(const ru_transfer *transfer) {
  return transfer->receive.length == RU_LENGTH_FROM_STATUS &&
         ru_message_has_begun(&transfer->receive);
}

void ru_transfer_do_without_status(ru_transfer *transfer) {
  ru_staged_buffer *receive = &transfer->receive;
  if (receive->length != RU_LENGTH_FROM_STATUS)
    return;
  ru_early_withdraw(&transfer->early, 0);
  transfer->is_active =
      !ru_transfer_has_begun(transfer) && ru_is_still_allocated(&receive->location);
  receive->length = RU_LENGTH_FROM_CHANGES;
  receive->may_be_short = true;
  receive->blocks[0].access |= RU_IS_READ;
  ru_copies copies = {0};
  transfer->is_active = transfer->is_active && ru_transfer_load(transfer, &copies);
  transfer->is_active = ru_copies_wait(&copies) && transfer->is_active;
}

void ru_transfer_free(ru_transfer *transfer) {
  if (!transfer)
    return;
  ru_early_withdraw(&transfer->early, 0);
  ru_staged_buffer_free(&transfer->send);
  ru_staged_buffer_free(&transfer->receive);
  ru_watched_request_free(transfer->watched);
  free(transfer);
}
