/* Starting the GPU runtime. */
#include "startup/steps.h"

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
  runup_gpu_mode mode = job->settings.options.gpu;
  if (mode == RUNUP_GPU_OFF || (mode == RUNUP_GPU_OPTIONAL && !ru_is_gpu_build()))
    return true;
  devices->required = mode == RUNUP_GPU_REQUIRE;
  if (job->order == RUNUP_ORDER_MPI_FIRST)
    devices->order_remedy =
        job->mpi_adopted ? "Call runup_init before MPI_Init." : "Set RUNUP_ORDER=gpu-first.";
  ru_device_error error = {0};
  bool listed = list_devices(devices, &error);
  ru_device_versions(devices->versions, sizeof devices->versions);
  if (!listed && job->settings.expects_no_gpu)
    return true;
  if (!listed) {
    ru_raise_device_error(devices, &job->findings, RU_NO_DEVICE, "No GPU can be used", &error,
                          NULL);
    return error.fault != RU_FAULT_RUNTIME_DEAD || !devices->required;
  }
  ru_list_usable(devices->at, devices->count, &job->request.allowed, &devices->usable);
  note_earlier_use(job);
  if (!must_keep_order(job))
    ru_set_small_devices_aside(devices, job->launch.local_size);
  return true;
}
