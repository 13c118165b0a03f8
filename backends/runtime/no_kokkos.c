/* A build without Kokkos. */
#include "runtime/kokkos.h"

#include "base/text.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

const ru_kokkos_traits ru_kokkos = {0};

bool ru_kokkos_running(void) {
  return false;
}

bool ru_kokkos_ended(void) {
  return false;
}

bool ru_kokkos_start(int *argc, char **argv, int device_id, char *error, size_t capacity) {
  ru_format(error, capacity, "this build has no Kokkos");
  return false;
}

int ru_kokkos_device(void) {
  return -1;
}

int ru_kokkos_number_of(const char *uuid) {
  return -1;
}

bool ru_kokkos_runs_on(const char *uuid) {
  return false;
}

void ru_kokkos_end(void) {}
