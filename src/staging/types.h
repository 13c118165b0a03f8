/* An MPI call as its wrapper describes it, and the other types that staging's files share. */
#pragma once

#include "staging/datatypes/strips.h"

#include <mpi.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Why a call could not be staged. It is empty while the code is MPI_SUCCESS. */
typedef struct ru_staging_error {
  int code;
  const char *cause;
  char detail[160];
} ru_staging_error;

/* Where the bytes of a datatype lie. */
typedef struct ru_layout {
  ru_strips strips;
  MPI_Datatype type; /* only for comparing, since the program may have freed it */
  MPI_Aint extent, true_lower_bound, true_extent;
  /* A type with the same signature and no gaps, or MPI_DATATYPE_NULL if this is one itself. */
  MPI_Datatype packed_type;
  /* The predefined type without gaps of which its whole signature is a row, or MPI_DATATYPE_NULL.
   */
  MPI_Datatype element;
  int64_t element_bytes;
  atomic_int references; /* so that it outlives a type that is freed before its request ends */
} ru_layout;

/* If an error handler leaves MPI by longjmp, glibc calls `finish` on the way. A wrapper's cleanup
 * attribute does the same for an exception. pthread.h does not declare these two functions. */
typedef struct _pthread_cleanup_buffer ru_jump_guard;
void _pthread_cleanup_push(ru_jump_guard *on_the_stack, void (*finish)(void *call), void *call);
void _pthread_cleanup_pop(ru_jump_guard *guard, int calls_finish);

/* ---- Calls with buffers ---- */

typedef enum ru_call_family {
  RU_MESSAGE,
  RU_BROADCAST,
  RU_GATHER,
  RU_SCATTER,
  RU_ALLGATHER,
  RU_ALLTOALL,
  RU_NEIGHBOR_ALLGATHER,
  RU_NEIGHBOR_ALLTOALL,
  RU_REDUCE,
  RU_REDUCE_TO_ALL, /* scans too */
  RU_EXSCAN,
  RU_REDUCE_SCATTER,
  RU_REDUCE_LOCAL,
  RU_PACK,
  RU_UNPACK,
  RU_FILE,
  RU_ATTACH,
  RU_UNSTAGED
} ru_call_family;

/* A row of call_kinds.h. */
typedef struct ru_call_kind {
  ru_call_family family;
  /* The check's trials that take the same way through MPI. A persistent call counts as nonblocking,
   * and `in_place` is needed as well when the call has MPI_IN_PLACE. */
  unsigned blocking, nonblocking, in_place;
  bool is_collective;
  bool reduces;     /* MPI computes on the elements, so the datatype must stay as it is */
  bool replaces;    /* it sends from its receive buffer */
  bool is_external; /* its packed data may be longer than the program's */
} ru_call_kind;

typedef enum ru_call_form {
  RU_BLOCKING,
  RU_NONBLOCKING,
  RU_PERSISTENT,
  RU_SPLIT,       /* file I/O, which a second call ends */
  RU_UNTIL_DETACH /* room for buffered sends */
} ru_call_form;

/* The fields that staging may replace point at the wrapper's parameters. */
typedef struct ru_buffer_parameters {
  void *address;       /* of a pointer; NULL if the call has no such buffer */
  MPI_Count count;     /* of each block, unless there are `counts` */
  const void *counts;  /* the array of a v or w collective */
  void *offsets;       /* of the pointer to its displacements */
  size_t offset_width; /* the bytes of one displacement */
  MPI_Datatype *type;
  const MPI_Datatype **types; /* in a w collective, whose displacements are in bytes */
} ru_buffer_parameters;

/* Where a call's error goes. At most one is set. */
typedef struct ru_error_target {
  const MPI_Comm *comm;
  const MPI_File *file;
  const MPI_Win *window;
} ru_error_target;

typedef struct ru_buffer_call {
  const char *name;
  const ru_call_kind *kind;
  ru_call_form form;
  int to, from, root;
  int count_width;
  ru_buffer_parameters send, receive;
  const void *shares; /* MPI_Reduce_scatter's count for each rank */
  struct {
    void *size, *position; /* the second is the address of a pointer */
    size_t width;
  } packed;
  void *const *unstaged; /* buffers without a count and a type; three, if there are any */
  ru_error_target on;
  MPI_Status **status;
  MPI_Request *request;

  struct ru_transfer *transfer; /* NULL if the call goes direct */
  int own_error;                /* the layer's, which MPI has not seen */
  ru_jump_guard guard, watch_guard;
} ru_buffer_call;

/* ---- Calls that start, finish or free what those have begun ---- */

typedef enum ru_request_action {
  RU_START,
  RU_FREE,
  RU_FINISH_ONE,
  RU_FINISH_ALL,
  RU_FINISH_ANY,
  RU_FINISH_SOME,
  RU_END_SPLIT,
  RU_DETACH
} ru_request_action;

/* The requests of a call, as they were before MPI got them; see transfer_table.h. */
typedef struct ru_claim {
  MPI_Request *handles;
  int count;
} ru_claim;

typedef struct ru_request_call {
  const char *name;
  ru_request_action action;
  int count;
  MPI_Request *requests;
  MPI_Status **statuses; /* the wrapper's parameter, which staging replaces if it is "ignore" */
  int *done;             /* a test's flag, or how many of "some" have finished; NULL in a wait */
  int *indices;
  ru_error_target on;
  void *buffer; /* the address of the pointer that ends a split operation, or that is detached */

  ru_claim claim;            /* without handles if no request is staged */
  struct ru_transfer *taken; /* from the table: a list of those that start or have finished */
  struct ru_transfer *split;
  int own_error;             /* of this call's requests */
  int late_error;            /* of a freed receive */
  MPI_Comm comm_of_transfer; /* gets the first if there is no world */
  ru_jump_guard guard, watch_guard;
} ru_request_call;
