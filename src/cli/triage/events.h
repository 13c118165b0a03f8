/* What doctor tells triage through the launcher. Each event is one short line of JSON after a mark,
 * so it does not matter what else is in the job's output, or what label the launcher adds. */
#pragma once

#include "base/text.h"
#include "findings/event.h"

#include <runup/runup.h>

/* In doctor. The first is an ru_listener's function. */
void write_event(const ru_event *event, void *unused);
void write_result_event(const runup_info *info);

typedef struct job_events {
  bool has_started, is_open_mpi;
  bool is_starting_mpi; /* in its last event */
  ru_remedy_set remedies;
  ru_event_kind last_transfer;      /* RU_EVENT_DETAIL if there was none */
  ru_remedy_set remedies_if_fatal;  /* of the last step or transfer */
  char advice[RU_MESSAGE_SIZE / 2]; /* in case the job has died there */
  bool has_result;                  /* the rest is from it */
  runup_verdict verdict;
  int failures; /* kinds of transfer */
  bool is_claimed, has_error;
  bool cannot_start;  /* for another reason than device buffers */
  ru_text reason;     /* for the verdict */
  ru_long_text words; /* the findings on the failure, or else the last transfer */
} job_events;

/* In triage. It takes the events' lines out of the output. */
job_events take_events(char *output);
