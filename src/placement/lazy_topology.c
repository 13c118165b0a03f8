#include "placement/lazy_topology.h"

#include "base/call.h"
#include "topology/reader.h"

const ru_topology *ru_node_topology(ru_lazy_topology *topology) {
  const char *problem = NULL;
  if (!topology->loaded && !topology->has_failed) {
    ru_note_call(RU_CALLEE_LIBRARY, "hwloc_topology_load");
    topology->loaded = ru_topology_load(NULL, &problem);
    topology->has_failed = !topology->loaded;
  }
  return topology->loaded;
}
