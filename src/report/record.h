/* One rank's description, as a record that ranks can send and as the public struct. */
#pragma once

#include "planner/choice.h"
#include "planner/locality.h"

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
