/* The node map on a terminal and in a file. */
#pragma once

#include "cli/node_map/node_map.h"

/* Makes the map and draws it. Either destination may be NULL. On failure it says why on stderr. */
bool node_map_show(const runup_rank *const *ranks, FILE *terminal, const char *svg_path);
