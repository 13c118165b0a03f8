#include "topology/reader.h"

bool ru_topology_can_matter(const ru_cpus *cpus) {
  (void)cpus;
  return false;
}

ru_topology *ru_topology_load(const char *path, const char **problem) {
  (void)path;
  *problem = "this runup was built without hwloc";
  return NULL;
}

void ru_topology_free(ru_topology *topology) {
  (void)topology;
}
