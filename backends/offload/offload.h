/* The runtimes of OpenACC and OpenMP offloading. Each compiler has its own, so runup links none,
 * and calls the one that the program has linked. */
#pragma once

#include "base/symbol.h"

#include <runup/runup.h>
#include <stdbool.h>

typedef struct ru_offload {
  const char *name;
  /* 0 if the program has no such runtime, or if that would run on the host. The other members may
   * be used only if it gives more than 0. */
  int (*count_devices)(void);
  void (*select)(int ordinal); /* for the calling thread */
  runup_allocator allocator;   /* on the selected device */
} ru_offload;

extern const ru_offload ru_openacc, ru_openmp;

/* Whether this copy of runup has selected a device for OpenACC. */
bool ru_openacc_has_device(void);

/* Those of this build, ending with NULL. */
extern const ru_offload *const ru_offloads[];

/* The program's function of that name, or NULL. `linked` is a weak reference to it. */
ru_function ru_program_function(const char *name, ru_function linked);
#define RU_PROGRAM_FUNCTION(name)                                                                  \
  ((__typeof__(&(name)))ru_program_function(#name, (ru_function)(name)))
