/* Communication between ranks. A build links the mpi*.c files or serial.c. */
#pragma once

#include <runup/runup.h>
#include <stdbool.h>
#include <stddef.h>

typedef enum ru_comm_state { RU_COMM_NOT_STARTED, RU_COMM_RUNNING, RU_COMM_ENDED } ru_comm_state;

/* A communicator. A group that this rank is not in has size 0. */
typedef struct ru_group {
  int handle; /* as Fortran has it */
  int rank, size;
} ru_group;

enum { RU_COMM_ERROR_SIZE = 128 };

/* What Open MPI's header says that it was built for. Other libraries say nothing. */
typedef struct ru_comm_gpus {
  bool cuda, rocm;
} ru_comm_gpus;

extern const ru_comm_gpus ru_comm_built_for;

/* ---- Life cycle ---- */

ru_comm_state ru_comm_state_now(void);

/* The library's own description; safe before it starts. "" without MPI. */
void ru_comm_library_text(char *text, size_t capacity);

/* False, with ru_comm_failure set, if MPI refuses. */
bool ru_comm_start(int *argc, char ***argv, runup_thread_level wanted);
runup_thread_level ru_comm_thread_level(void);
int ru_comm_world_size(void);

/* A private duplicate that returns its errors: of *parent, or of the world for NULL. It clears
 * ru_comm_failure. */
ru_group ru_comm_open(const int *parent);
/* Frees what ru_comm_open holds; MPI may have ended already. */
void ru_comm_close(ru_group *job);
void ru_comm_end(void);

/* ---- Bookkeeping, on host memory; all collective over their group. ----
 * The first failure is kept for ru_comm_failure. From then on, as for a group of one, each call
 * acts as if this rank were alone. */

/* A rank whose call fails waits this long to learn that the others' calls have failed too. If they
 * have not, it has its last words and aborts the job. */
typedef struct ru_comm_distress {
  double seconds;
  void (*last_words)(const void *context, const char *failure);
  const void *context;
} ru_comm_distress;

void ru_comm_set_distress(ru_comm_distress plan);

/* NULL while nothing has failed. */
const char *ru_comm_failure(void);

/* Keeps rank order. A negative colour joins no group. */
ru_group ru_comm_split(ru_group group, int colour);
/* The ranks that MPI believes to share memory with this one. */
ru_group ru_comm_split_shared(ru_group group);
void ru_comm_free(ru_group *group);
/* Gives a group the error handler of the job's parent, before the program gets it. */
void ru_comm_hand_over(ru_group group);

/* Folds the record of lower ranks into that of higher ones. It must be associative. */
typedef void (*ru_merge_fn)(const void *lower, void *higher, size_t bytes);
void ru_comm_reduce(ru_group group, void *record, size_t bytes, ru_merge_fn merge);
void ru_comm_broadcast(ru_group group, void *record, size_t bytes);
void ru_comm_gather(ru_group group, const void *record, void *all_at_rank_0, size_t bytes);
void ru_comm_allgather(ru_group group, const void *record, void *all, size_t bytes);
/* Sends to the rank `distance` (1 or -1) ahead in a ring, and receives from the one behind. */
void ru_comm_shift(ru_group group, int distance, const int *sent, int sent_count, int *received,
                   int received_count);

/* ---- Transfers under test, on any memory. ----
 * They return false with MPI's words in error, and leave ru_comm_failure alone. */

typedef struct ru_message {
  const void *send;
  void *receive;
  size_t bytes;
} ru_message;

enum { RU_MAX_MESSAGES = 80 };

typedef struct ru_link {
  ru_group group;
  int to, from; /* ranks of the group; collectives ignore them */
} ru_link;

/* All messages are in flight at once. A rank whose send is refused sends an empty message in its
 * place, and one whose receive is refused drains it, so that no peer is left waiting. */
bool ru_comm_exchange(ru_link link, const ru_message *messages, int count,
                      char error[RU_COMM_ERROR_SIZE]);

/* Any operation, with rank 0 as root and sums of unsigned ints. `arrived` runs as soon as MPI
 * says that the received bytes are there, and not at all after an error. */
bool ru_comm_transfer(runup_operation operation, ru_link link, ru_message message,
                      void (*arrived)(void *context), void *context,
                      char error[RU_COMM_ERROR_SIZE]);
