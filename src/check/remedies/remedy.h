/* What to change when device buffers fail. A remedy appears only with its evidence. */
#pragma once

#include "check/remedies/evidence.h"
#include "check/results.h"
#include "findings/event.h"

typedef struct ru_failure {
  runup_memory memory;
  int path;
  ru_cause cause;   /* RU_CAUSE_NONE: the transfer has not been tried, or has not returned */
  bool some_works;  /* some point-to-point transfer of plain memory has worked */
  bool plain_works; /* point-to-point on every route, from plain memory */
} ru_failure;

/* Appends every remedy that fits, each after a blank unless the text is empty. Returns those that
 * are a matter of variables. */
ru_remedy_set ru_append_remedies(const ru_evidence *evidence, const ru_failure *failure, char *text,
                                 size_t capacity);

/* For device messages that work within a node: what keeps MPI from copying straight between the
 * GPUs, and what to change, each after a blank. False if nothing is seen to. */
bool ru_find_peer_copies_off(const ru_evidence *evidence, ru_text *cause, ru_text *remedy);

/* The remedies for a transfer of host buffers, of the first size that has failed. */
void ru_append_host_remedies(const ru_evidence *evidence, int path, size_t bytes, char *text,
                             size_t capacity);

/* For a process that dies in MPI_Init. Returns those that are a matter of variables. */
ru_remedy_set ru_append_start_remedies(const ru_evidence *evidence, bool gpu_is_first, char *text,
                                       size_t capacity);
