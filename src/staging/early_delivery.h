/* Small receives share a wait for the GPU: a call that delivers one also copies the others that MPI
 * has written, before the program asks for them.
 *
 * MPI is not asked which have finished, since MPICH would then raise their errors too early. A
 * receive's host memory starts with a pattern, and the bytes that have changed are copied. Its own
 * wait then copies it again only if more has come since. */
#pragma once

#include "staging/staged_buffer.h"

#include <sys/queue.h>

/* All zeros is a receive that takes no part. */
typedef struct ru_early_receive {
  const ru_staged_buffer *buffer; /* from ru_early_prepare to ru_early_withdraw */
  enum { RU_NOT_LISTED, RU_LISTED, RU_BEING_COPIED } state;
  TAILQ_ENTRY(ru_early_receive) order;
  char *copied; /* the bytes that are on the device, or NULL */
  int64_t copied_bytes;
} ru_early_receive;

/* For a message's buffer, before MPI gets it. With `early`, it may be delivered early. */
void ru_early_prepare(const ru_staged_buffer *buffer, ru_early_receive *early);

/* For a prepared buffer: whether MPI has written the first bytes of the message. */
bool ru_message_has_begun(const ru_staged_buffer *buffer);

/* Adds receives to the queued copies, at a bounded cost. If there are any, it waits for all. */
void ru_early_deliver(ru_copies *copies);

/* No later call will choose this receive. */
void ru_early_cancel(ru_early_receive *early);

/* After this no other call touches the receive. Returns whether the first `end` bytes that MPI has
 * written are on the device. */
bool ru_early_withdraw(ru_early_receive *early, int64_t end);
