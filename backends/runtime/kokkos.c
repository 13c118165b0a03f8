#include "runtime/kokkos.h"

#include "base/sized.h"
#include "runtime/built_in_kokkos.h"

runup_kokkos_bridge ru_kokkos;

bool ru_kokkos_choose(const runup_kokkos_bridge *programs) {
  return ru_read_sized(&ru_kokkos, sizeof ru_kokkos, programs ? programs : ru_built_in_kokkos());
}

bool ru_kokkos_running(void) {
  return ru_kokkos.running && ru_kokkos.running();
}

int ru_kokkos_device(void) {
  return ru_kokkos.device && ru_kokkos_running() ? ru_kokkos.device() : -1;
}

bool ru_kokkos_runs_on(const char *uuid) {
  return ru_kokkos.runs_on && ru_kokkos_running() && ru_kokkos.runs_on(uuid);
}

void ru_kokkos_end(void) {
  if (ru_kokkos_running())
    ru_kokkos.end();
}
