#include "topology/memory.h"

#include <errno.h>
#include <hwloc.h>

static bool load_domains(hwloc_topology_t hwloc) {
  /* "x86" would move this thread over every CPU in turn. */
  hwloc_topology_set_components(hwloc, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
  hwloc_topology_set_all_types_filter(hwloc, HWLOC_TYPE_FILTER_KEEP_NONE);
  /* With a topology from HWLOC_XMLFILE, hwloc would otherwise only pretend to bind. */
  hwloc_topology_set_flags(hwloc, HWLOC_TOPOLOGY_FLAG_IS_THISSYSTEM);
  bool can_bind = hwloc_topology_load(hwloc) == 0 && hwloc_topology_is_thissystem(hwloc);
  if (!can_bind)
    errno = ENOSYS;
  return can_bind;
}

/* Without HWLOC_MEMBIND_STRICT this is a preference, so a full domain does not end the process. */
static bool prefer(hwloc_topology_t hwloc, hwloc_nodeset_t set, ru_cpus *domains) {
  const int flags = HWLOC_MEMBIND_THREAD | HWLOC_MEMBIND_BYNODESET;
  hwloc_membind_policy_t policy = HWLOC_MEMBIND_BIND;
  RU_EACH_CPU(domain, domains) {
    hwloc_bitmap_set(set, (unsigned)domain);
  }
  if (hwloc_set_membind(hwloc, set, policy, flags) != 0)
    return false;
  if (hwloc_get_membind(hwloc, set, &policy, flags) != 0)
    return true;
  *domains = (ru_cpus){0};
  for (int domain = hwloc_bitmap_first(set); domain >= 0 && domain < RU_MAX_CPUS;
       domain = hwloc_bitmap_next(set, domain))
    ru_cpus_add(domains, domain);
  return true;
}

int ru_memory_prefer(ru_cpus *domains) {
  hwloc_topology_t hwloc = NULL;
  if (hwloc_topology_init(&hwloc) != 0)
    return ENOMEM;
  hwloc_nodeset_t set = hwloc_bitmap_alloc();
  int error = set && load_domains(hwloc) && prefer(hwloc, set, domains) ? 0 : errno;
  hwloc_bitmap_free(set);
  hwloc_topology_destroy(hwloc);
  return error;
}
