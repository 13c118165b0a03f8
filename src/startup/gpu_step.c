/* Starting the GPU runtime. */
#include "startup/steps.h"

#include "guard/crash_guard.h"
#include "vendor/masks.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static bool list_devices(ru_devices *devices, ru_device_error *error) {
  int count = 0;
  if (!ru_device_start(&count, error))
    return false;
  if (count > RU_MAX_DEVICES) {
    *error = (ru_device_error){.fault = RU_FAULT_OTHER};
    RU_FORMAT(error->text, "%d devices are visible, and runup's limit is %d", count,
              RU_MAX_DEVICES);
    return false;
  }
  for (int ordinal = 0; ordinal < count; ordinal++) {
    ru_device *device = &devices->at[ordinal];
    if (!ru_device_describe(ordinal, device, error))
      return false;
    ru_make_printable(device->name);
    ru_make_printable(device->uuid);
    ru_make_printable(device->pci);
    ru_make_printable(device->architecture);
  }
  devices->count = count;
  ru_identify_devices(ru_backend, ru_environ(), devices->at, count);
  return true;
}

/* A context shows that the process may have memory on a device. So does a current device, since its
 * context need not be the one that the runtime knows. */
static void note_earlier_use(ru_job *job) {
  ru_devices *devices = &job->devices;
  int current = ru_device_current();
  devices->were_used = devices->were_used || (ru_backend->has_contexts && current >= 0);
  for (int ordinal = 0; ordinal < devices->count; ordinal++) {
    bool has_context = ru_device_has_context(ordinal);
    devices->were_used = devices->were_used || has_context;
    devices->had_context[ordinal] = has_context && !job->mpi_started;
  }
  /* If runup has just started MPI, a current device was chosen by MPI and not by the program. */
  if (!job->mpi_started && (current > 0 || ru_backend->has_contexts))
    devices->preselected_device = current;
}

/* A program that has used a GPU may have memory on device 0, although that does not count as
 * choosing it. A hooked program may go on to choose by its local rank, and would find an exclusive
 * device held by another rank. */
static bool must_keep_order(const ru_job *job) {
  const ru_devices *devices = &job->devices;
  for (int ordinal = 0; job->is_hooked && ordinal < devices->count; ordinal++)
    if (devices->at[ordinal].mode == RU_MODE_EXCLUSIVE)
      return true;
  return devices->were_used;
}

bool ru_start_gpu(ru_job *job) {
  ru_devices *devices = &job->devices;
  if (ru_abstains(job))
    return true;
  devices->required = job->settings.options.gpu == RUNUP_GPU_REQUIRE;
  if (job->order == RUNUP_ORDER_MPI_FIRST)
    devices->order_remedy =
        job->mpi_adopted ? "Call runup_init before MPI_Init." : "Set RUNUP_ORDER=gpu-first.";
  ru_device_error error = {0};
  ru_crash_guard_expect_faults(ru_backend->faults_on_purpose);
  bool listed = list_devices(devices, &error);
  ru_device_versions(devices->versions, sizeof devices->versions);
  if (!listed && job->settings.expects_no_gpu)
    return true;
  if (!listed) {
    ru_raise_device_error(devices, &job->findings, RU_NO_DEVICE, "No GPU can be used", &error,
                          NULL);
    return error.fault != RU_FAULT_RUNTIME_DEAD || !devices->required;
  }
  ru_request_renumber(&job->request, devices->at, devices->count);
  ru_list_usable(devices->at, devices->count, &job->request.allowed, &devices->usable);
  if (job->settings.options.devices_per_rank <= 1)
    ru_keep_one_tile_of_each_card(devices, job->launch.local_size);
  note_earlier_use(job);
  ru_mark_devices_that_cannot_run(job);
  /* A rank with several devices weighs as much as that many ranks. */
  long long ranks = (long long)job->launch.local_size *
                    MIN(job->settings.options.devices_per_rank, devices->usable.count);
  if (!must_keep_order(job))
    ru_set_small_devices_aside(devices, ranks > 0 && ranks <= INT_MAX ? (int)ranks : -1);
  return true;
}

/* 0 unless the mask has nothing else. */
static int count_slices(const char *mask) {
  const char *prefix = ru_backend->slice_prefix;
  int count = 0;
  for (ru_span entry; ru_next_item(&mask, &entry); count++)
    if (!ru_starts_with(entry.start, prefix))
      return 0;
  return count;
}

/* Places are counted from the entry that is first in the alphabet. A script may have rotated the
 * list for each rank, and the ranks must still count alike. */
static ru_span slice_at(const char *mask, int count, int place) {
  ru_span entry = {0};
  ru_span least = {0};
  int start = 0;
  const char *rest = mask;
  for (int i = 0; ru_next_item(&rest, &entry); i++)
    if (i == 0 || strncmp(entry.start, least.start, MIN(entry.length, least.length)) < 0) {
      least = entry;
      start = i;
    }
  for (int skip = (start + place) % count; skip >= 0; skip--)
    ru_next_item(&mask, &entry);
  return entry;
}

void ru_keep_own_slices(const ru_job *job) {
  const char *mask = ru_backend->slice_prefix ? getenv(ru_backend->masks[0]) : NULL;
  int count = count_slices(mask);
  int wanted = job->settings.options.devices_per_rank;
  if (count <= wanted || job->launch.local_rank < 0 || ru_abstains(job) ||
      job->request.map.count > 0 || job->request.allowed.count > 0)
    return;
  char own[RU_MASK_SIZE] = "";
  for (int i = 0; i < wanted; i++) {
    ru_span entry = slice_at(mask, count, (job->launch.local_rank % count * wanted) + i);
    RU_APPEND(own, "%s%.*s", i ? "," : "", (int)entry.length, entry.start);
  }
  setenv(ru_backend->masks[0], own, 1);
}
