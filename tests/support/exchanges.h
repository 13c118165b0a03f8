/* Exchanges between two ranks. The staging benchmark times them, and tests count their copies. */
#pragma once

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>

typedef enum exchange_ending {
  WAIT_FOR_ALL,
  TEST_EACH,
  WAIT_FOR_ANY, /* once all have arrived; only these calls are timed */
  TEST_PENDING  /* only one MPI_Testall is timed, before any message is sent */
} exchange_ending;

typedef struct exchange_kind {
  const char *name;
  int messages, doubles; /* in each direction, and in each message */
  exchange_ending ending;
  MPI_Datatype (*make_type)(int doubles); /* of one message; NULL if that has no gaps */
} exchange_kind;

enum {
  ONE_TINY,
  MANY_SMALL,
  SIX_MEDIUM,
  ONE_LARGE,
  INDEXED,
  BACKWARDS,
  STRUCT_OF_VECTORS,
  MANY_ARRIVED,
  MANY_PENDING,
  EXCHANGE_KINDS
};
extern const exchange_kind exchange_kinds[EXCHANGE_KINDS];

typedef struct exchange_state {
  exchange_kind kind;
  int peer, count;
  MPI_Datatype type;
  size_t bytes, spacing, start; /* of a buffer, between messages, and before the first's address */
  char *send, *receive;
  char *pinned; /* by hand: room for a copy of both */
  MPI_Request *requests;
  bool lets_all_arrive; /* before it asks for any, so that the counts do not depend on timing */
} exchange_state;

/* By hand, the messages lie end to end on the device, as a packing kernel would leave them. So each
 * direction takes one copy and one wait, and MPI gets pinned memory. */
exchange_state begin_exchange(int kind, bool is_by_hand);

/* Returns its seconds. */
double run_exchange(const exchange_state *state);

/* Says whether the right bytes have arrived. It frees all but the pinned memory. */
bool end_exchange(exchange_state *state);
