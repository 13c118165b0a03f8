/* What a check is to try, from the settings and the request. */
#pragma once

#include "check/input.h"

/* The ranks merge theirs, so that all try the same things. */
typedef struct ru_check_config {
  unsigned ops;
  unsigned staging_ops; /* what may be tried for staging; 0 unless every rank stages */
  uint32_t first_salt;
  runup_claim claim;
  runup_claim likely; /* the claim, corrected by other evidence */
  runup_pool_check pool;
  bool deep, waive_self, has_allocator;
  bool peers_hidden; /* on any rank, since any may be the one whose message is printed */
  bool ready;        /* every rank has its memory */
} ru_check_config;

/* This rank's, before the merge. */
ru_check_config ru_check_config_of(const ru_check_input *in, const ru_check_request *request);

/* An ru_merge_fn. */
void ru_merge_configs(const void *lower, void *higher, size_t bytes);
