/* Runs a launcher line as a job of its own, and ends that job if it takes too long. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

enum { AFTER_SIGNAL = 128 }; /* a shell adds this to the signal that has ended a process */

typedef struct child_job {
  char *output, *errors; /* never NULL; to be freed */
  int status;            /* as a shell gives it */
  bool timed_out;
} child_job;

/* `changes` are as in variables.h. If this process is told to end meanwhile, it ends the job and
 * then itself. False, with the reason printed, if no process could be started. */
bool run_child_job(char *const *command, json_t *changes, double seconds, child_job *job);
