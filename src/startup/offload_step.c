/* Giving the rank's device to the program's OpenACC and OpenMP runtimes. */
#include "startup/steps.h"

#include "findings/log.h"
#include "offload/offload.h"
#include "vendor/masks.h"

void ru_bind_offloads_in_thread(const ru_job *job, int ordinal) {
  for (int i = 0; ru_offloads[i]; i++)
    if (job->offloads_bound >> i & 1)
      ru_offloads[i]->select(ordinal);
}

static bool bind_offload(ru_job *job, const ru_offload *offload) {
  const runup_options *options = &job->settings.options;
  int ordinal = job->placement.binding.ordinal;
  ru_note_call(RU_CALLEE_LIBRARY, offload->name);
  int count = offload->count_devices();
  if (count == job->devices.count) {
    ru_trace(options, job->comm.rank, "%s gets device %d", offload->name, ordinal);
    ru_note_call(RU_CALLEE_LIBRARY, offload->name);
    offload->select(ordinal);
    return true;
  }
  /* That is no finding: every program that uses OpenMP on the CPU has a runtime with no device. */
  if (count <= 0) {
    ru_trace(options, job->comm.rank, "%s is absent, or has no device", offload->name);
    return false;
  }
  char remedy[RU_SENTENCES_SIZE];
  RU_FORMAT(remedy, "Hide devices with %s alone, or start the program with `runup exec`.",
            ru_backend->masks[0]);
  ru_append_masks(ru_backend, ru_environ(), remedy, sizeof remedy);
  ru_raise(&job->findings, RU_OFFLOAD_MISMATCH, RUNUP_SEVERITY_WARNING, remedy,
           "%s counts %d devices and %s counts %d, so their numbers cannot be matched. %s keeps "
           "its default device, which may not be the rank's.",
           offload->name, count, ru_backend->runtime, job->devices.count, offload->name);
  return false;
}

void ru_bind_offloads(ru_job *job) {
  job->findings.step = "place offload";
  for (int i = 0; job->placement.binding.ordinal >= 0 && ru_offloads[i]; i++) {
    if (!bind_offload(job, ru_offloads[i]))
      continue;
    job->offloads_bound |= 1U << i;
    if (!job->offload_allocator)
      job->offload_allocator = &ru_offloads[i]->allocator;
  }
  job->findings.step = ru_step_names[job->step];
}
