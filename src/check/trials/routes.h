/* Who sends to whom on each route. */
#pragma once

#include "network/node.h"

bool ru_route_exists(const ru_node *node, runup_route route);

/* This rank's link in a round of a point-to-point route, or false after its last round.
 *
 * On a node the ranks form one ring. Between nodes there are as many rings as the largest node has
 * ranks, and ring k takes rank k modulo size from each node: so every rank sends and receives, and
 * those of smaller nodes take several rounds. */
bool ru_route_link(const ru_node *node, ru_comm job, runup_route route, int round, ru_link *link);

/* Alltoall, scans and one-sided calls cost too much across a whole job, so they are tried in
 * bounded groups: up to 4 ranks from each of 2 or 3 nodes. This is the colour of this rank's group.
 */
int ru_bounded_colour(const ru_node *node);
