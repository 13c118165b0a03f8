/* The description of a rank, as a record that ranks can send and as the public struct. */
#pragma once

#include "planner/choice.h"
#include "report/hardware.h"

typedef struct ru_rank_record {
  int rank, local_rank, local_size, node;
  char host[RU_HOST_NAME_SIZE];
  char cpus[RU_CPU_LIST_SIZE];
  char local_rank_source[64];
  ru_binding binding;
  int device_count;
  ru_device device;
  ru_locality locality;
} ru_rank_record;

typedef struct ru_rank_view {
  runup_rank rank;
  runup_device device;
} ru_rank_view;

/* The view points into itself and into the record. */
void ru_rank_view_fill(ru_rank_view *view, const ru_rank_record *record);

/* What runup_gather_ranks and runup_plan_create give. */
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
