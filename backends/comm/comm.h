/* Communication between ranks. A build links the files named mpi*.c, or serial.c. */
#pragma once

#include <runup/runup.h>
#include <stdbool.h>
#include <stddef.h>

typedef enum ru_comm_state { RU_COMM_NOT_STARTED, RU_COMM_RUNNING, RU_COMM_ENDED } ru_comm_state;

enum { RU_COMM_ERROR_SIZE = 128 };

/* A rank whose MPI call fails waits `seconds` to learn that the call failed on all the other ranks
 * too. If it did not, they would wait for ever, so the rank prints a message and aborts the job. */
typedef struct ru_abort_policy {
  double seconds;
  void (*print_message)(const void *context, const char *failure);
  const void *context;
} ru_abort_policy;

/* Shared by all of a job's communicators. Only the back end writes to it. */
typedef struct ru_comm_errors {
  char failure[RU_COMM_ERROR_SIZE]; /* the first one, or "" */
  ru_abort_policy abort_policy;
  int job_handle, parent_error_handler;
} ru_comm_errors;

/* A communicator. One that this rank is not in has size 0. */
typedef struct ru_comm {
  int handle; /* as Fortran has it, so that this header needs no mpi.h */
  int rank, size;
  ru_comm_errors *errors; /* NULL without MPI */
} ru_comm;

/* For the reports that work even if MPI did not start, and the job has no communicator. */
static inline ru_comm ru_comm_or_alone(ru_comm job) {
  job.size = job.size > 0 ? job.size : 1;
  return job;
}

/* ---- Life cycle ---- */

ru_comm_state ru_comm_state_now(void);

/* MPI's description of itself, which is safe to ask for before it starts. "" without MPI. */
void ru_comm_library_text(char *text, size_t capacity);

/* Whether Open MPI's header says that it was built for this kind of GPU: a vendor's
 * `mpi.component`. Other libraries say nothing. */
bool ru_comm_is_built_for(const char *component);

/* Two MPI libraries with different binary interfaces in one process. */
typedef struct ru_mpi_clash {
  const char *own, *other; /* their files; `other` is NULL if there is no clash */
  bool other_gets_calls;   /* runup's own, which would then crash */
} ru_mpi_clash;

/* It calls no MPI function, so it is safe with any. */
ru_mpi_clash ru_comm_find_clash(void);

bool ru_comm_start(int *argc, char ***argv, runup_thread_level wanted,
                   char error[RU_COMM_ERROR_SIZE]);
runup_thread_level ru_comm_thread_level(void);
bool ru_comm_was_spawned(void);

/* A private duplicate of *parent, or of the world for NULL. `errors` must outlive it. */
ru_comm ru_comm_open(const int *parent, ru_abort_policy policy, ru_comm_errors *errors,
                     int *world_size);
/* Frees what ru_comm_open made; MPI may have ended already. */
void ru_comm_close(ru_comm *job);
void ru_comm_end(void);
void ru_comm_abort(int status);

/* ---- runup's own messages, in host memory. All these calls are collective. ----
 * After the first failure, each acts as if this rank were alone. */

/* That failure, or NULL. */
static inline const char *ru_comm_failure(ru_comm comm) {
  return comm.errors && comm.errors->failure[0] ? comm.errors->failure : NULL;
}

/* Keeps rank order. A negative colour joins no communicator. */
ru_comm ru_comm_split(ru_comm comm, int colour);
/* The ranks that MPI believes to share memory with this one. */
ru_comm ru_comm_split_shared(ru_comm comm);
void ru_comm_free(ru_comm *comm);
/* Makes MPI_Finalize wait for these ranks, which it does not under every launcher. Call it at most
 * once in a process. */
void ru_comm_add_final_barrier(ru_comm comm);
/* Gives it the error handler of the job's parent, which the program expects. */
void ru_comm_restore_handler(ru_comm comm);

typedef enum ru_reduction { RU_MAX_INT, RU_AND_BYTES, RU_OR_BYTES } ru_reduction;
void ru_comm_reduce(ru_comm comm, void *values, size_t bytes, ru_reduction reduction);

static inline int ru_largest(ru_comm comm, int value) {
  ru_comm_reduce(comm, &value, sizeof value, RU_MAX_INT);
  return value;
}

static inline unsigned ru_common_bits(ru_comm comm, unsigned bits) {
  ru_comm_reduce(comm, &bits, sizeof bits, RU_AND_BYTES);
  return bits;
}

static inline bool ru_all(ru_comm comm, bool value) {
  return ru_common_bits(comm, value) != 0;
}

/* A reduction that MPI lacks. `merge` folds the record of lower ranks into that of higher ones, and
 * must be associative. */
typedef void (*ru_merge_fn)(const void *lower, void *higher, size_t bytes);
void ru_comm_merge(ru_comm comm, void *record, size_t bytes, ru_merge_fn merge);

void ru_comm_broadcast(ru_comm comm, int root, void *record, size_t bytes);
void ru_comm_gather(ru_comm comm, const void *record, void *all_at_rank_0, size_t bytes);
void ru_comm_allgather(ru_comm comm, const void *record, void *all, size_t bytes);
/* Sends to the rank `distance` (1 or -1) ahead in a ring, and receives from the one behind. */
void ru_comm_shift(ru_comm comm, int distance, const int *sent, int sent_count, int *received,
                   int received_count);

/* ---- The transfers that the check tries, on any memory. ----
 * They return false with MPI's message in `error`, and do not count as a failure of the job. */

typedef struct ru_message {
  const void *send;
  void *receive;
  size_t bytes;
} ru_message;

enum { RU_MAX_MESSAGES = 80 };
enum { RU_MOST_BOUNDED_RANKS = 12 }; /* in the groups of check/trials/routes.h */

/* A runup_operation, or one of these, which are tried only for staging or by doctor. */
typedef unsigned ru_operation;
enum {
  RU_OP_REDUCE = 64,
  RU_OP_ALLREDUCE_IN_PLACE, /* the message's two buffers are the same */
  RU_OP_SCAN,
  RU_OP_REDUCE_SCATTER, /* each rank receives an equal share of the message's bytes */
  RU_OP_REDUCE_SCATTER_BLOCK,
  RU_OP_ALLTOALL_IN_PLACE,
  RU_OP_IALLTOALL,
  RU_OP_DERIVED_TYPE, /* point-to-point, in eight pieces that are out of order */
  RU_OP_MIXED,        /* two messages to oneself: into host memory, and out of it */
  RU_OP_TO_DEVICE,    /* point-to-point, and the caller gives host memory to send from */
  RU_OP_TO_HOST,      /* the same, to receive into */
  RU_OP_PACK          /* from one buffer to the other, with MPI_Pack and MPI_Unpack */
};

typedef struct ru_link {
  ru_comm comm;
  int to, from; /* ranks of the communicator; collectives ignore them */
} ru_link;

/* True once both peers have called it too, or false after so long. It is one of runup's own
 * messages. */
bool ru_comm_await_peers(ru_link link, double seconds);

/* Sends a record to one peer, and receives the other's. It is one of runup's own messages. */
void ru_comm_pass(ru_link link, const void *sent, void *received, size_t bytes);

/* All messages are in flight at once. So that no peer is left waiting, a send that MPI refuses is
 * replaced by an empty one, and a refused receive is repeated into host memory. */
bool ru_comm_exchange(ru_link link, const ru_message *messages, int count,
                      char error[RU_COMM_ERROR_SIZE]);

/* Any operation, with rank 0 as root and sums of unsigned ints. `arrived` runs as soon as MPI
 * says that the received bytes are there, and not at all after an error. */
bool ru_comm_transfer(ru_operation operation, ru_link link, ru_message message,
                      void (*arrived)(void *context), void *context,
                      char error[RU_COMM_ERROR_SIZE]);
