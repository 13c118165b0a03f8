/* Giving the rank's device to the program's OpenACC and OpenMP runtimes. */
#include "startup/steps.h"

#include "findings/log.h"
#include "offload/offload.h"
#include "vendor/masks.h"

void ru_bind_offloads_in_thread(const ru_job *job, int ordinal) {
  for (int i = 0; ru_offloads[i]; i++)
    if (job->offloads_bound >> i & 1)
      ru_offloads[i]->select(ru_backend->tiles ? job->offload_number : ordinal);
}

static int count_for_offload(const ru_devices *devices) {
  int count = 0;
  for (int ordinal = 0; ordinal < devices->count; ordinal++)
    if (devices->at[ordinal].offload_index >= count)
      count = devices->at[ordinal].offload_index + 1;
  return count;
}

/* An offload runtime tells no identities, but the GPU runtime knows where its memory lies. */
static void compare_by_allocating(ru_job *job, const ru_offload *offload, int ordinal) {
  void *memory = offload->allocator.allocate(1, NULL);
  ru_pointer_info found = ru_device_locate(memory);
  if (memory)
    offload->allocator.release(memory, NULL);
  const ru_device *all = job->devices.at;
  if (found.kind != RU_PLAIN_MEMORY ||
      all[found.device].offload_index != all[ordinal].offload_index)
    ru_raise(&job->findings, RU_OFFLOAD_MISMATCH, RUNUP_SEVERITY_WARNING,
             ru_backend->advice[RU_ADVICE_GIVE_TILES],
             "%s was given its device %d, but the memory that it allocates there is not on the "
             "rank's device.",
             offload->name, all[ordinal].offload_index);
  ru_warn_if_not_given_own_device(job, offload->name);
}

static bool bind_offload(ru_job *job, const ru_offload *offload) {
  const runup_options *options = &job->settings.options;
  int ordinal = job->placement.binding.ordinal;
  ru_note_call(RU_CALLEE_LIBRARY, offload->name);
  int count = offload->count_devices();
  int number = job->offload_number = job->devices.at[ordinal].offload_index;
  if (number >= 0 && count == count_for_offload(&job->devices)) {
    ru_trace(options, job->comm.rank, (ru_event){0}, "%s gets device %d", offload->name, number);
    ru_note_call(RU_CALLEE_LIBRARY, offload->name);
    offload->select(number);
    if (ru_backend->tiles)
      compare_by_allocating(job, offload, ordinal);
    return true;
  }
  /* That is no finding: every program that uses OpenMP on the CPU has a runtime with no device. */
  if (count <= 0) {
    ru_trace(options, job->comm.rank, (ru_event){0}, "%s is absent, or has no device",
             offload->name);
    return false;
  }
  if (number < 0) {
    ru_warn_if_not_given_own_device(job, offload->name);
    return false;
  }
  char remedy[RU_SENTENCES_SIZE];
  RU_FORMAT(remedy, "Hide devices with %s alone, or start the program with `runup exec`.",
            ru_backend->masks[0]);
  char masks[RU_SENTENCES_SIZE / 2] = "";
  if (ru_append_masks(ru_backend, ru_environ(), masks, sizeof masks))
    RU_APPEND(remedy, " The rank runs under%s.", masks);
  ru_raise(&job->findings, RU_OFFLOAD_MISMATCH, RUNUP_SEVERITY_WARNING, remedy,
           "%s counts %d devices and %s counts %d, so their numbers cannot be matched. %s keeps "
           "its default device, which may not be the rank's.",
           offload->name, count, ru_backend->runtime, count_for_offload(&job->devices),
           offload->name);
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
