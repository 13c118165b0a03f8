/* The start-up sequence, its repeat for runup_check, and its reverse. */
#pragma once

#include "check/check.h"
#include "startup/job.h"

typedef struct ru_init_call {
  int *argc;
  char ***argv;
  const runup_options *options;
  const int *parent; /* the caller's communicator, or NULL for the world */
  /* The hook's: makes the program's own MPI_Init, and leaves ending MPI to the program. */
  bool (*start_mpi)(void);
} ru_init_call;

/* Each leaves its outcome in the job's agreed findings. */
void ru_sequence_start(ru_job *job, const ru_init_call *call);
void ru_sequence_choose(ru_job *job, const ru_init_call *call);
void ru_sequence_check(ru_job *job, const ru_check_request *request);

void ru_sequence_end(ru_job *job);
