#include "topology/topology.h"

bool ru_topology_can_matter(const ru_cpus *cpus) {
  (void)cpus;
  return false;
}

ru_layout *ru_topology_load(const char *path, const char **problem) {
  (void)path;
  *problem = "this runup was built without hwloc";
  return NULL;
}
