/* Whether the rank's GPU can run the kernels of the program and of Kokkos. */
#include "startup/steps.h"

#include "runtime/kokkos.h"

static bool raise_unless_it_runs(ru_job *job, const char *whose, const char *architectures,
                                 runup_severity severity, const char *consequence) {
  int ordinal = job->placement.binding.ordinal;
  const ru_device *device = &job->devices.at[ordinal];
  if (!ru_runs_none_of(ru_backend, device, architectures))
    return false;
  char remedy[RU_SENTENCES_SIZE];
  RU_FORMAT(remedy, "Build %s for %s, or run on GPUs of the kind that it was built for.", whose,
            device->architecture);
  ru_raise(&job->findings, RU_WRONG_ARCHITECTURE, severity, remedy,
           "Device %d (%s) is %s, and cannot run %s, which was built for %s.%s", ordinal,
           device->name, device->architecture, whose, architectures, consequence);
  return true;
}

/* It is only a warning, since compiler flags may have given Kokkos more architectures than it knows
 * of. The job's findings are printed before Kokkos starts, and so before it can abort. */
static void compare_with_kokkos(ru_job *job) {
  if (ru_kokkos.uses_gpu && !ru_kokkos_running())
    raise_unless_it_runs(job, "Kokkos", ru_kokkos.architectures, RUNUP_SEVERITY_WARNING, "");
}

void ru_mark_devices_that_cannot_run(ru_job *job) {
  for (ru_device *each = job->devices.at; each < job->devices.at + job->devices.count; each++)
    each->cannot_run_kernels =
        ru_runs_none_of(ru_backend, each, job->settings.architectures) ||
        (ru_kokkos.uses_gpu && ru_runs_none_of(ru_backend, each, ru_kokkos.architectures));
}

void ru_compare_architectures(ru_job *job) {
  ru_binding *binding = &job->placement.binding;
  if (binding->ordinal < 0)
    return;
  compare_with_kokkos(job);
  const char *own = job->settings.architectures;
  if (job->devices.required)
    raise_unless_it_runs(job, "the program", own, RUNUP_SEVERITY_ERROR, "");
  else if (raise_unless_it_runs(job, "the program", own, RUNUP_SEVERITY_WARNING,
                                " So runup gives no rank a GPU, unless some rank requires one."))
    *binding = (ru_binding){.ordinal = -1, .by_launcher = binding->by_launcher};
}
