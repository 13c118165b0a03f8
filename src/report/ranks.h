/* The list of ranks that runup_gather_ranks and runup_plan_create give. */
#pragma once

#include "report/hardware.h"
#include "report/record.h"

typedef struct ru_rank_list {
  ru_rank_record *records;
  ru_rank_view *views;
  const runup_rank **list; /* ends with NULL */
  ru_hardware_kinds *hardware;
} ru_rank_list;

/* Free it even if this fails. */
bool ru_rank_list_allocate(ru_rank_list *ranks, int count);
/* Makes the views and the list, once the records and the hardware are filled. */
void ru_rank_list_finish(ru_rank_list *ranks, int count);
void ru_rank_list_free(ru_rank_list *ranks);
