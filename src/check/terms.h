/* What a check is to try. */
#pragma once

#include "check/check.h"

/* All ranks go by the same terms. */
typedef struct ru_terms {
  unsigned ops;
  runup_claim claim;
  runup_claim likely; /* the claim, corrected by other evidence */
  runup_pool_check pool;
  bool deep, waive_self, has_allocator;
  bool peers_hidden; /* on any rank, since any may be the one that speaks */
  bool ready;        /* every rank has its memory and its watchdog */
} ru_terms;

/* This rank's wishes, before the ranks have agreed. */
ru_terms ru_terms_of(const ru_job *job, const ru_check_request *request);

/* An ru_merge_fn. */
void ru_merge_terms(const void *lower, void *higher, size_t bytes);
