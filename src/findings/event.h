/* What runup is doing, as facts. The runup command acts on these, and never on the words. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum ru_event_kind {
  RU_EVENT_DETAIL,
  RU_EVENT_STEP,     /* the steps and the transfers are about to begin */
  RU_EVENT_MPI_STEP, /* the step that calls MPI_Init */
  RU_EVENT_HOST_TRANSFER,
  RU_EVENT_DEVICE_TRANSFER,
  RU_EVENT_FAILURE /* device buffers have failed on this rank, or were not tried */
} ru_event_kind;

/* A bit for each remedy that is a matter of variables; see check/remedies/variable_remedies.h. */
typedef uint64_t ru_remedy_set;

typedef struct ru_event {
  ru_event_kind kind;
  ru_remedy_set remedies; /* for the failure, or in case MPI dies now */
  bool is_open_mpi;       /* known in the MPI step, transfers and failures */
  const char *text;       /* for people; NULL in a failure */
  const char *advice;     /* for them too, in case MPI dies now; or NULL */
  const char *mpi;        /* its name and version, in the MPI step; else NULL */
} ru_event;

typedef struct ru_listener {
  void (*hear)(const ru_event *event, void *context);
  void *context;
} ru_listener;
