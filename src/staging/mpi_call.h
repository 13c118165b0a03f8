/* An MPI call that takes buffers, as its wrapper describes it. */
#pragma once

#include "staging/layer.h"

#include <stdint.h>
#include <string.h>

typedef enum ru_call_shape {
  RU_SEND,
  RU_BUFFERED_SEND,
  RU_RECEIVE,
  RU_SENDRECV,
  RU_REPLACE,
  RU_BCAST,
  RU_GATHER,
  RU_SCATTER,
  RU_ALLGATHER,
  RU_ALLTOALL,
  RU_NEIGHBOR_ALLGATHER,
  RU_NEIGHBOR_ALLTOALL,
  RU_REDUCE,
  RU_ALLREDUCE,
  RU_SCAN,
  RU_EXSCAN,
  RU_REDUCE_SCATTER,
  RU_REDUCE_SCATTER_BLOCK,
  RU_REDUCE_LOCAL,
  RU_PACK,
  RU_UNPACK,
  RU_PACK_EXTERNAL,
  RU_UNPACK_EXTERNAL,
  RU_READ,
  RU_WRITE,
  RU_ONE_SIDED,
  RU_ONE_SIDED_ATOMIC,
  RU_OTHER_UNSTAGED
} ru_call_shape;

typedef enum ru_call_form {
  RU_BLOCKING,
  RU_NONBLOCKING,
  RU_PERSISTENT,
  RU_SPLIT /* file I/O, which a second call ends */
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

typedef struct ru_mpi_call {
  const char *name;
  ru_call_shape shape;
  ru_call_form form;
  int to, from, root;
  int count_width;
  ru_buffer_parameters send, receive;
  const void *shares; /* MPI_Reduce_scatter's count for each rank */
  struct {
    void *size, *position; /* the second is the address of a pointer */
    size_t width;
  } packed;
  const void *unstaged[3]; /* buffers without a count and a type, in calls that are not staged */
  const MPI_Comm *comm;    /* at most one of these three is set; it gets any error */
  const MPI_File *file;
  const MPI_Win *window;
  MPI_Status **status;
  MPI_Request *request;

  struct ru_transfer *transfer; /* NULL if the call goes direct */
  int own_error;                /* the layer's, which MPI has not seen */
  MPI_Status own_status;        /* in place of one that the caller ignores */
} ru_mpi_call;

/* Call these inside the layer; the second leaves it. The first may put pinned memory in place of
 * device buffers, and returns whether to call MPI. The second gives the wrapper's result. */
bool ru_mpi_call_begin(ru_mpi_call *call);
int ru_mpi_call_end(ru_mpi_call *call, int code);

/* ---- Parameters whose types differ from call to call ---- */

static inline void *ru_pointer_at(const void *parameter) {
  void *pointer = NULL;
  memcpy((void *)&pointer, parameter, sizeof pointer);
  return pointer;
}

static inline void ru_set_pointer(void *parameter, const void *pointer) {
  memcpy(parameter, (const void *)&pointer, sizeof pointer);
}

/* For arrays of int, MPI_Count and MPI_Aint. */
static inline int64_t ru_number_at(const void *array, size_t width, int index) {
  if (width == sizeof(int))
    return ((const int *)array)[index];
  int64_t number = 0;
  memcpy(&number, (const char *)array + ((size_t)index * width), sizeof number);
  return number;
}

/* False if it does not fit. */
static inline bool ru_set_number(void *array, size_t width, int index, int64_t number) {
  if (width == sizeof(int))
    ((int *)array)[index] = (int)number;
  else
    memcpy((char *)array + ((size_t)index * width), &number, sizeof number);
  return ru_number_at(array, width, index) == number;
}
