#include "startup/gpu.h"

#include "placement/offers.h"
#include "runtime/kokkos.h"

static const struct {
  const char *seen, *remedy;
} faults[] = {
    [RU_FAULT_OTHER] = {"the runtime failed",
                        "Check the node's GPUs with nvidia-smi or rocm-smi, inside the job."},
    [RU_FAULT_NO_BACKEND] = {"this runup was built without a GPU back end",
                             "Use a runup built with RUNUP_BACKEND=cuda or hip."},
    [RU_FAULT_NO_DRIVER] = {"no GPU driver is installed",
                            "Run on a GPU node. A container needs the host's driver passed in."},
    [RU_FAULT_STUB_DRIVER] = {"the driver library that was loaded is a stub",
                              "Take the toolkit's stubs folder out of LD_LIBRARY_PATH and the "
                              "program's run path."},
    [RU_FAULT_OLD_DRIVER] =
        {"the driver is older than the runtime",
         "Build with a toolkit no newer than the driver, or update the driver."},
    [RU_FAULT_DRIVER_MISMATCH] = {"the driver library does not match the kernel's driver",
                                  "Take compatibility libraries out of LD_LIBRARY_PATH; after a "
                                  "driver update, restart the node."},
    [RU_FAULT_NOT_READY] = {"the node's GPUs are not ready",
                            "Ask the administrator whether the fabric manager runs on this node."},
    [RU_FAULT_NO_DEVICE] = {"no device is visible",
                            "Ask the scheduler for GPUs, and run on a node that has them."},
    [RU_FAULT_MPS] = {"the MPS server cannot be used",
                      "Point CUDA_MPS_PIPE_DIRECTORY at the folder of a running MPS daemon that "
                      "this process can reach, or run without MPS."},
    [RU_FAULT_UNAVAILABLE] = {"the device is busy or prohibited",
                              "Check its compute mode and its other users with nvidia-smi."},
    [RU_FAULT_OUT_OF_MEMORY] = {"the device has no free memory",
                                "Look for other processes on the device."},
    [RU_FAULT_RUNTIME_DEAD] = {"the runtime failed to start",
                               "Check the node's GPUs with rocminfo, inside the job."},
};

bool ru_append_masks(char *text, size_t capacity) {
  bool any = false;
  for (const char *const *name = ru_backend.masks; *name; name++) {
    const char *value = ru_env_get(ru_environ(), *name);
    if (value)
      ru_append(text, capacity, " %s=\"%.80s\"", *name, value);
    any = any || value;
  }
  return any;
}

static void suggest_for_no_device(const ru_job *job, char *remedy, size_t capacity) {
  char masks[RU_SENTENCES_SIZE / 2] = "";
  if (ru_append_masks(masks, sizeof masks))
    ru_format(remedy, capacity, "Correct or unset what hides devices:%s.", masks);
  ru_explain_masks(ru_environ(), ru_backend.vendor, remedy, capacity);
  if (ru_backend.vendor == RU_VENDOR_AMD && job->order == RUNUP_ORDER_MPI_FIRST)
    ru_append(remedy, capacity,
              " The order may be the cause: MPI was started first, and HIP can then find no "
              "device. %s.",
              job->mpi_adopted ? "Call runup_init before MPI_Init" : "Set RUNUP_ORDER=gpu-first");
}

void ru_gpu_raise(ru_job *job, ru_finding_id id, const char *what, const ru_device_error *error,
                  const char *own_remedy) {
  bool required = job->settings.options.gpu == RUNUP_GPU_REQUIRE;
  char remedy[RU_SENTENCES_SIZE];
  RU_FORMAT(remedy, "%s", own_remedy ? own_remedy : faults[error->fault].remedy);
  if (error->fault == RU_FAULT_NO_DEVICE)
    suggest_for_no_device(job, remedy, sizeof remedy);
  if (required && !ru_kokkos.uses_gpu)
    RU_APPEND(remedy, " RUNUP_GPU=optional goes on without a GPU.");
  bool about_versions = error->fault == RU_FAULT_OLD_DRIVER;
  ru_raise(&job->findings, id, required ? RUNUP_SEVERITY_ERROR : RUNUP_SEVERITY_WARNING, remedy,
           "%s: %s (%s).%s", what, faults[error->fault].seen,
           about_versions ? job->gpu.versions : error->text,
           required ? "" : " No rank uses a GPU.");
}

static bool list_devices(ru_gpu *gpu, ru_device_error *error) {
  int count = 0;
  if (!ru_device_start(&count, error))
    return false;
  if (count > RU_MAX_DEVICES) {
    error->fault = RU_FAULT_OTHER;
    RU_FORMAT(error->text, "%d devices are visible, and runup's limit is %d", count,
              RU_MAX_DEVICES);
    return false;
  }
  for (int ordinal = 0; ordinal < count; ordinal++) {
    ru_device *device = &gpu->devices[ordinal];
    if (!ru_device_describe(ordinal, device, error))
      return false;
    ru_make_printable(device->name);
    ru_make_printable(device->uuid);
    ru_make_printable(device->pci);
    ru_make_printable(device->architecture);
  }
  gpu->count = count;
  return true;
}

bool ru_gpu_start(ru_job *job) {
  runup_gpu_mode mode = job->settings.options.gpu;
  if (mode == RUNUP_GPU_OFF || (mode == RUNUP_GPU_OPTIONAL && ru_backend.vendor == RU_VENDOR_NONE))
    return true;
  ru_device_error error = {0};
  bool listed = list_devices(&job->gpu, &error);
  ru_device_versions(job->gpu.versions, sizeof job->gpu.versions);
  if (!listed && job->settings.expects_no_gpu)
    return true;
  if (!listed) {
    ru_gpu_raise(job, RU_NO_DEVICE, "No GPU can be used", &error, NULL);
    return error.fault != RU_FAULT_RUNTIME_DEAD || mode != RUNUP_GPU_REQUIRE;
  }
  ru_list_usable(job->gpu.devices, job->gpu.count, &job->request.allowed, &job->placement.usable);
  for (int ordinal = 0; !job->mpi_started && ordinal < job->gpu.count; ordinal++)
    job->gpu.had_context[ordinal] = ru_device_has_context(ordinal);
  /* If runup has just started MPI, a current device is MPI's doing and not the program's. */
  int current = job->mpi_started ? -1 : ru_device_current();
  if (current > 0 || ru_backend.has_contexts)
    job->gpu.held = current;
  return true;
}
