/* From the devices that each rank of a node can use to the device and cores that each gets. It is
 * the same whether the requests came through the meeting, through MPI or from `runup plan`. */
#pragma once

#include "planner/request.h"

/* Without a topology all devices are equally near and no cores are shared out. False if a request
 * is malformed, the node is beyond the planner's limits, or memory runs out. */
bool ru_assign(const ru_topology *topology, const ru_placement_request *requests, int count,
               ru_assignment *assignments);
