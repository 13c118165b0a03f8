/* All that runup asks of a Kokkos. runup_kokkos.hpp fills this in, so programs need not read it. */
#ifndef RUNUP_RUNUP_KOKKOS_BRIDGE_H
#define RUNUP_RUNUP_KOKKOS_BRIDGE_H

#include <runup/runup.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

struct runup_kokkos_bridge {
  size_t size;
  int version;          /* as KOKKOS_VERSION */
  bool uses_gpu;        /* through one of runup's back ends */
  bool uses_pool;       /* it was built to allocate from a pool */
  bool has_own_numbers; /* for its devices, which must then be compared by UUID */

  /* These three are NULL unless it uses a GPU. */
  const char *backend;              /* as in runup_info */
  const char *architectures;        /* as in runup_options; "" if unknown */
  const runup_allocator *allocator; /* its device memory */

  bool (*running)(void);
  bool (*ended)(void); /* and would refuse to start again */
  /* Passes the program's flags on, and removes those that Kokkos takes. argc and argv may be NULL,
   * and device_id -1. False, with Kokkos's message in `error`, if it throws. */
  bool (*start)(int *argc, char **argv, int device_id, char *error, size_t capacity);
  void (*end)(void);

  /* If it uses a GPU without numbers of its own: the runtime's ordinal of the one that it runs on.
   */
  int (*device)(void);
  /* If it has its own numbers. The first gives that of a device, or -1, and starts the runtime
   * beneath Kokkos. The second needs a running Kokkos. */
  int (*number_of)(const char *uuid);
  bool (*runs_on)(const char *uuid);
};

#ifdef __cplusplus
}
#endif
#endif
