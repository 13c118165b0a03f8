/* An MPI call that starts, finishes or frees requests, as its wrapper describes it. */
#pragma once

#include "staging/layer.h"

typedef enum ru_request_action {
  RU_NO_REQUEST,
  RU_START,
  RU_FREE,
  RU_FINISH_ONE,
  RU_FINISH_ALL,
  RU_FINISH_ANY,
  RU_FINISH_SOME,
  RU_END_SPLIT
} ru_request_action;

typedef struct ru_request_call {
  const char *name;
  ru_request_action action;
  int count;
  MPI_Request *requests;
  MPI_Status **statuses; /* the wrapper's parameter, which staging replaces if it is "ignore" */
  int *done;             /* a test's flag, or how many of "some" have finished; NULL in a wait */
  int *indices;
  const MPI_File *file;
  void *buffer; /* the address of the pointer that ends a split file operation */

  struct ru_transfer **transfers;            /* one for each request, or NULL if none is staged */
  struct ru_transfer *few_transfers[4];      /* so that a short list needs no allocation */
  MPI_Status *own_statuses, few_statuses[4]; /* the same for statuses that the caller ignores */
  int own_error;
} ru_request_call;

/* As ru_mpi_call_begin and ru_mpi_call_end. */
bool ru_request_call_begin(ru_request_call *call);
int ru_request_call_end(ru_request_call *call, int code);
