/* The memory policy of the calling thread. A build links hwloc_memory.c, or no_hwloc.c. */
#pragma once

#include "base/cpus.h"

/* Makes new pages come from these NUMA domains while they have room. The set holds the kernel's
 * numbers of the domains, and then those that the kernel has taken. Threads and programs that the
 * caller starts later inherit the policy. Returns 0 or an errno value. */
int ru_memory_prefer(ru_cpus *domains);
