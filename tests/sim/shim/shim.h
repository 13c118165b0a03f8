/* A layer that makes a host-only MPI carry simulated device memory, or fail at it. */
#pragma once

#include "sim.h"

#include <dlfcn.h>
#include <mpi.h>

/* Like MPI itself, it has each function under both names. */
#define ALSO_AS_PMPI(name)                                                                         \
  extern __typeof__(MPI_##name) PMPI_##name __attribute__((alias("MPI_" #name)))
#define REAL(name) (__extension__(__typeof__(&MPI_##name)) dlsym(RTLD_NEXT, "PMPI_" #name))

typedef enum shim_effect {
  SHIM_CORRECT,
  SHIM_HOST_COPY,
  SHIM_OWN_BLOCK,
  SHIM_TOUCH,
  SHIM_SEGFAULT,
  SHIM_ABORT,
  SHIM_MPI_ABORT,
  SHIM_HANG,
  SHIM_SLOW,
  SHIM_POST_ERROR,
  SHIM_WAIT_ERROR,
  SHIM_ZEROS,
  SHIM_NOTHING,
  SHIM_FLIP,
  SHIM_OVERRUN,
  SHIM_WRAP,
  SHIM_LATE,
  SHIM_PIN,
  SHIM_EXIT,
  SHIM_STALE,
} shim_effect;

typedef enum shim_operation {
  SHIM_P2P,
  SHIM_ALLREDUCE,
  SHIM_BCAST,
  SHIM_ALLTOALL,
  SHIM_IALLREDUCE,
  SHIM_IREDUCE,
  SHIM_IBCAST,
  SHIM_PUT,
  SHIM_GET,
  SHIM_OPERATIONS
} shim_operation;

typedef enum shim_side { SHIM_SEND, SHIM_RECEIVE } shim_side;

enum { SHIM_SELF = 1, SHIM_ON_NODE = 2, SHIM_BETWEEN_NODES = 4 };
enum { SHIM_TO_DEVICE = 1, SHIM_TO_HOST = 2 };
/* As a peer: every rank of the communicator. */
enum { SHIM_EVERYONE = -12345 };

/* One buffer of one MPI call. */
typedef struct shim_use {
  const void *buffer;
  int count;
  MPI_Datatype type;
  shim_operation operation;
  shim_side side;
  MPI_Comm comm;
  int peer;
  int blocks;       /* how many times `count` the buffer holds; 0 means once */
  bool bookkeeping; /* never a target while it is host memory */
  int mixed;        /* once a message has arrived: SHIM_TO_DEVICE, SHIM_TO_HOST or 0 */
} shim_use;

typedef struct shim_fault {
  shim_effect effect;
  long code, at, milliseconds;
} shim_fault;

/* A buffer on its way through the real MPI. */
typedef struct shim_stage {
  void *wire;    /* what the real MPI is given */
  char *bytes;   /* where the user's bytes really are */
  char *scratch; /* owned; stands in for `bytes` under some faults */
  size_t size;
  const void *buffer;
  shim_side side;
  shim_use use;
  shim_fault fault;
  sim_allocation memory; /* zeroed for host memory */
} shim_stage;

/* startup.c */
int shim_world_rank(void);
int shim_thread_level(void);
int shim_world_rank_of(MPI_Comm comm, int rank);
int shim_routes(MPI_Comm comm, int peer);

/* rules.c */
/* A test may call this again after it has changed the variables. */
void shim_read_rules(void);
/* `size` is that of one message; `memory` is zeroed for host memory. */
shim_fault shim_match(const shim_use *use, size_t size, const sim_allocation *memory);
bool shim_has_mixed_rule(void);
_Noreturn void shim_die(const char *reason, const char *detail);

/* stage.c */
shim_stage shim_begin(shim_use use);
void shim_apply(shim_stage *stage);
/* The error that the call must return without starting the transfer, or MPI_SUCCESS. */
int shim_post_error(shim_stage *stages, int count);
void shim_before_wait(const shim_stage *stages, int count);
/* Returns `error`, or else the one that the fault adds. */
int shim_finish(shim_stage *stages, int count, int error);
void shim_land_late_data(void);
/* Passes an injected error to the communicator's handler, as MPI would. */
int shim_raise(MPI_Comm comm, int error);

/* mixed_pairs.c */
void shim_open_notes(void);
void shim_tell_receiver(const shim_stage *send, int tag);
void shim_hear_sender(shim_stage *receive, const MPI_Status *status);

/* requests.c */
/* Keeps up to two stages until `request` completes, if the call that made it succeeded. */
int shim_track(int error, const MPI_Request *request, MPI_Comm comm, shim_stage *stages, int count);
int shim_in_flight(const sim_allocation *memory);
int shim_wait(MPI_Request *request, MPI_Status *status);
