#include "topology/memory.h"
#include "topology/reader.h"

#include <errno.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

bool ru_topology_can_matter(const ru_cpus *cpus) {
  return false;
}

ru_topology *ru_topology_load(const char *path, const char **problem) {
  *problem = "this runup was built without hwloc";
  return NULL;
}

void ru_topology_free(ru_topology *topology) {}

int ru_memory_prefer(ru_cpus *domains) {
  return ENOSYS;
}
