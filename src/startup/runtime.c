#include "startup/runtime.h"

#include "runtime/kokkos.h"

#include <stdlib.h>

/* Kokkos ignores the current device. The other variables make it warn, or change what an id
 * means. */
static void prepare_environment(int device_id, bool must_export) {
  static const char *const rivals[] = {"KOKKOS_MAP_DEVICE_ID_BY", "KOKKOS_NUM_DEVICES",
                                       "KOKKOS_RAND_DEVICES", "KOKKOS_SKIP_DEVICE"};
  for (int i = 0; i < RU_COUNT(rivals); i++)
    unsetenv(rivals[i]);
  char id[16];
  RU_FORMAT(id, "%d", device_id);
  /* Kokkos 3.4 throws if the variable and the flag differ. */
  if (must_export || getenv("KOKKOS_DEVICE_ID"))
    setenv("KOKKOS_DEVICE_ID", id, 1);
}

static void start_kokkos(ru_job *job, int *argc, char **argv, int device_id) {
  ru_findings *findings = &job->findings;
  char error[256] = "";
  if (ru_kokkos_ended())
    ru_raise(findings, RU_ALREADY_ENDED, RUNUP_SEVERITY_ERROR,
             "Call runup_finalize only when the program is done with Kokkos.",
             "Kokkos has ended, and cannot start again in this process.");
  else if (ru_kokkos.uses_gpu && device_id < 0)
    ru_raise(findings, RU_KOKKOS_FAILED, RUNUP_SEVERITY_ERROR,
             "Run with a GPU, or build with a host-only Kokkos.",
             "This Kokkos was built for %s, and would abort in a job without GPUs.",
             ru_backend.label);
  else if (ru_kokkos_start(argc, argv, device_id, error, sizeof error))
    job->kokkos_started = true;
  else
    ru_raise(findings, RU_KOKKOS_FAILED, RUNUP_SEVERITY_ERROR,
             "Check the --kokkos-* flags and KOKKOS_* variables.", "Kokkos did not start: %s",
             error);

  if (job->kokkos_started && ru_kokkos.uses_gpu && ru_kokkos_device() != job->binding.ordinal)
    ru_raise(findings, RU_KOKKOS_FAILED, RUNUP_SEVERITY_ERROR,
             "Remove the Kokkos flags that choose devices, and use RUNUP_DEVICE_MAP.",
             "Kokkos took device %d, but the rank is bound to device %d.", ru_kokkos_device(),
             job->binding.ordinal);
}

void ru_runtime_start(ru_job *job, int *argc, char ***argv) {
  bool leave = job->settings.options.kokkos == RUNUP_KOKKOS_LEAVE;
  if (ru_kokkos_running() || (!leave && ru_kokkos.version == 0))
    return;
  int ordinal = job->binding.ordinal;
  int device_id = ordinal >= 0 ? ru_kokkos_id_of(&job->request, ordinal) : -1;
  if (device_id >= 0)
    prepare_environment(device_id, leave);
  if (!leave)
    start_kokkos(job, argc, argv ? *argv : NULL, device_id);
}
