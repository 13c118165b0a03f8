/* For a program that holds several cases, of which its first argument names one. */
#pragma once

#include "expect.h"

#include <dlfcn.h>
#include <sim.h>

typedef struct scenario {
  const char *name;
  void (*run)(void);
} scenario;

/* The list ends with an empty entry. */
static inline int run_scenario(const scenario *scenarios, const char *name) {
  while (scenarios->name && !(name && same(scenarios->name, name)))
    scenarios++;
  if (!scenarios->run)
    return EXIT_FAILURE;
  scenarios->run();
  return test_status();
}

/* What a program or its framework does to take a device. */
static inline void choose_device(int device) {
  void *address = dlsym(RTLD_DEFAULT, RUNTIME_CALL("SetDevice"));
  int (*set_device)(int);
  memcpy(&set_device, &address, sizeof address);
  EXPECT(address && set_device(device) == 0 && sim_open_context(device) == 0);
}
