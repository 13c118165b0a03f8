/* One job of `runup triage`: doctor under the user's launcher line, and what came of it. */
#pragma once

#include "base/text.h"
#include "findings/event.h"

#include <jansson.h>

/* From worst to best. */
typedef enum triage_verdict {
  LAUNCHER_FAILS, /* no rank has said anything */
  MPI_INIT_DIES,
  START_FAILS, /* for another reason than device buffers */
  CHECK_DIES,  /* it has crashed, aborted or hung */
  MESSAGES_FAIL,
  OTHER_CALLS_FAIL,
  NOTHING_TRIED,
  ALL_WORKS
} triage_verdict;

typedef struct triage_outcome {
  triage_verdict verdict;
  bool is_claimed; /* MPI says that it carries device buffers */
  bool timed_out;
  int failures;           /* kinds of transfer */
  ru_remedy_set remedies; /* that runup has advised */
  ru_long_text words;     /* runup's messages on the failure, or else the job's last lines */
  ru_text what_happened;
} triage_outcome;

typedef struct triage_launcher {
  char **words;
  int count;
  bool is_open_mpi; /* as far as the jobs so far have shown */
} triage_launcher;

/* False, with the reason printed, if it could not be started. If `is_forced`, the job tries device
 * buffers even where that may crash. */
bool run_triage_job(triage_launcher *launcher, json_t *changes, bool is_forced, double seconds,
                    triage_outcome *outcome);

/* Whether the launcher passes this variable to other nodes only with -x. */
bool needs_export_flag(const triage_launcher *launcher, const char *name, const json_t *value);

/* Open MPI refuses -x if this variable lists those that it is to pass on. Then this adds the names
 * to that list. */
void extend_export_list(const triage_launcher *launcher, json_t *changes);
