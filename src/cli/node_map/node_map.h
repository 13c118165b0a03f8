/* The picture of a job's nodes: nodes with one layout folded into a kind, and each kind laid out
 * by NUMA domain. node_map_text.c and node_map_svg.c draw it. */
#pragma once

#include "base/cpus.h"

#include <runup/runup.h>
#include <stdbool.h>
#include <stdio.h>

enum { MAP_MAX_KINDS = 6, MAP_LABEL_SIZE = 160 };

/* The ranks of one NUMA domain that share their devices and a network card. */
typedef struct map_row {
  const runup_rank *first;
  int rank_count, last_rank;
  char label[32]; /* "rank 3", "ranks 0-1,4", of the node that the title names */
  ru_cpus cores;
} map_row;

/* A NUMA domain, or (number -1) the place for whatever is in no single one. */
typedef struct map_band {
  int number;
  const char *cpus;
  int first_core, core_count;
} map_band;

typedef struct map_kind {
  const runup_hardware *hardware; /* never NULL, but its lists may be empty */
  char title[MAP_LABEL_SIZE];
  int node_count;
  map_row *rows;
  int row_count;
  map_band *bands;
  int band_count;
} map_kind;

typedef struct node_map {
  /* The commonest kind, then those with a far pair, then the rest. */
  map_kind kinds[MAP_MAX_KINDS];
  int kind_count;
  int all_kinds, all_nodes; /* with those that found no room in `kinds` */
} node_map;

/* `ranks` ends with NULL, and must outlive the map. False if memory runs out. */
bool node_map_create(const runup_rank *const *ranks, node_map *map);
void node_map_destroy(node_map *map);

/* The band that shows something of this NUMA domain. */
const map_band *map_band_of(const map_kind *kind, int numa);
/* How many of the first `end` rows are in the band. */
int map_rows_in(const map_kind *kind, const map_band *band, int end);
/* NULL if the hardware does not list the device. */
const runup_part *map_gpu_of(const map_kind *kind, const runup_device *device);
/* Whether the rank is known to have no CPU in the NUMA domain of this device of its own. */
bool map_is_far(const runup_rank *rank, const runup_device *device);
/* The runtime's description of the GPU, or NULL if no rank uses it. */
const runup_device *map_device_in_use(const map_kind *kind, const runup_part *gpu);
/* Says what the first `drawn` kinds leave out; false if nothing. */
bool map_describe_rest(const node_map *map, int drawn, char text[MAP_LABEL_SIZE]);

/* Draws as many kinds as fit one screen. */
void node_map_print(const node_map *map, FILE *out);
void node_map_write_svg(const node_map *map, FILE *out);
