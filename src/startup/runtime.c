#include "startup/runtime.h"

#include "hook/yield.h"
#include "offload/offload.h"
#include "report/log.h"
#include "runtime/kokkos.h"
#include "startup/gpu.h"
#include "startup/kokkos_failure.h"
#include "util/symbol.h"

#include <stdlib.h>
#include <string.h>

void ru_take_over_from_hook(ru_findings *findings) {
  __typeof__(&runup_hook_yield) yield;
  if (!RU_FIND_FUNCTION(yield, RTLD_DEFAULT, "runup_hook_yield"))
    return;
  /* The check runs again on the program's terms, so what it finds is new. */
  for (ru_finding_id id = 0; id < RU_FINDING_COUNT; id++)
    if (ru_finding_phase(id) < RU_PHASE_CHECK)
      findings->printed_by_hook[id] = yield(ru_finding_name(id));
}

/* A bit for each of ru_offloads that has the rank's device. */
static unsigned offloads_placed;

void ru_runtime_bind_thread(int ordinal) {
  for (int i = 0; ru_offloads[i]; i++)
    if (offloads_placed >> i & 1)
      ru_offloads[i]->select(ordinal);
}

static bool place_offload(ru_job *job, const ru_offload *offload) {
  int count = offload->count_devices();
  if (count == job->gpu.count) {
    ru_trace(job, "%s gets device %d", offload->name, job->binding.ordinal);
    offload->select(job->binding.ordinal);
    return true;
  }
  /* No finding for none: every program with CPU threads from OpenMP has such a runtime. */
  if (count <= 0) {
    ru_trace(job, "%s is absent, or has no device", offload->name);
    return false;
  }
  char remedy[RU_SENTENCES_SIZE];
  RU_FORMAT(remedy, "Hide devices with %s alone, or start the program with `runup exec`.",
            ru_backend.masks[0]);
  ru_append_masks(remedy, sizeof remedy);
  ru_raise(&job->findings, RU_OFFLOAD_MISMATCH, RUNUP_SEVERITY_WARNING, remedy,
           "%s counts %d devices and %s counts %d, so their numbers cannot be matched. %s keeps "
           "its default device, which may not be the rank's.",
           offload->name, count, ru_backend.label, job->gpu.count, offload->name);
  return false;
}

static void place_offloads(ru_job *job) {
  offloads_placed = 0;
  ru_allocator *allocator = &job->settings.allocator;
  const char *step = job->findings.step;
  job->findings.step = "place offload";
  for (int i = 0; job->binding.ordinal >= 0 && ru_offloads[i]; i++) {
    if (!place_offload(job, ru_offloads[i]))
      continue;
    offloads_placed |= 1U << i;
    if (!allocator->calls.allocate && !ru_kokkos.allocator)
      ru_allocator_read(allocator, &ru_offloads[i]->allocator);
  }
  job->findings.step = step;
}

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
  const char *present = getenv("KOKKOS_DEVICE_ID");
  if (present ? strcmp(present, id) != 0 : must_export) {
    setenv("KOKKOS_DEVICE_ID", id, 1);
    setenv(RU_EXPORTED_ID_VARIABLE, id, 1);
  }
}

static void start_kokkos(ru_job *job, int *argc, char **argv, int device_id) {
  ru_findings *findings = &job->findings;
  char error[256] = "";
  int count = argc ? *argc : 0;
  ru_prepare_for_kokkos_abort(job, count, argv);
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
    ru_raise_kokkos_error(job, error, count, argv);

  if (job->kokkos_started && ru_kokkos.uses_gpu && ru_kokkos_device() != job->binding.ordinal)
    ru_raise(findings, RU_KOKKOS_FAILED, RUNUP_SEVERITY_ERROR,
             "Remove the Kokkos flags that choose devices, and use RUNUP_DEVICE_MAP.",
             "Kokkos took device %d, but the rank is bound to device %d.", ru_kokkos_device(),
             job->binding.ordinal);
}

void ru_runtime_start(ru_job *job, int *argc, char ***argv) {
  place_offloads(job);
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
