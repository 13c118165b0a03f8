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
  int further_count; /* its devices after the first */
  char memory_domains[32];
  char card_variables[160];
} ru_rank_record;

/* One of a rank's devices after the first. These are kept apart from the rank's record, so that a
 * job with one device for each rank does not gather room for more. */
typedef struct ru_further_device {
  int ordinal, sharers, numa;
  ru_device device;
} ru_further_device;

typedef struct ru_rank_view {
  runup_rank rank;
  runup_device device;
  const runup_device *devices[2];
} ru_rank_view;

/* The view points into itself and into the record. */
void ru_rank_view_fill(ru_rank_view *view, const ru_rank_record *record);

/* Adds the record's further devices to its view. `views` has room for those, and `list` for two
 * more. The view then points into all three arrays. */
void ru_rank_view_add_further(ru_rank_view *view, const ru_rank_record *record,
                              const ru_further_device *further, runup_device *views,
                              const runup_device **list);

/* What runup_gather_ranks and runup_plan_create give. */
typedef struct ru_rank_list {
  ru_rank_record *records;
  ru_rank_view *views;
  const runup_rank **list; /* ends with NULL */
  ru_hardware_kinds *hardware;
  int further_room;           /* for each rank */
  ru_further_device *further; /* those of rank r start at r * further_room */
  runup_device *further_views;
  const runup_device **device_lists;
} ru_rank_list;

/* Free it even if this fails. */
bool ru_rank_list_allocate(ru_rank_list *ranks, int count, int further_room);
/* Makes the views and the list, once the records and the hardware are filled. */
void ru_rank_list_finish(ru_rank_list *ranks, int count);
void ru_rank_list_free(ru_rank_list *ranks);
