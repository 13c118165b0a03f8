/* Turns an error of the GPU runtime into a finding. */
#include "placement/devices/devices.h"

#include "runtime/kokkos.h"
#include "vendor/masks.h"

/* Where there is no remedy here, the user is sent to the vendor's tool. */
static const struct {
  const char *cause, *remedy;
} faults[] = {
    [RU_FAULT_OTHER] = {"the runtime failed", NULL},
    [RU_FAULT_OLD_DRIVER] =
        {"the driver is older than the runtime",
         "Build with a toolkit no newer than the driver, or update the driver."},
    [RU_FAULT_NO_DEVICE] = {"no device is visible",
                            "Ask the scheduler for GPUs, and run on a node that has them."},
    [RU_FAULT_UNAVAILABLE] = {"the device is busy or prohibited", NULL},
    [RU_FAULT_OUT_OF_MEMORY] = {"the device has no free memory",
                                "Look for other processes on the device."},
    [RU_FAULT_RUNTIME_DEAD] = {"the runtime failed to start", NULL},
};

static const char *usual_remedy(const ru_device_error *error) {
  const char *remedy = error->remedy ? error->remedy : faults[error->fault].remedy;
  if (!remedy)
    remedy = ru_backend->advice[RU_ADVICE_INSPECT_GPUS];
  return remedy ? remedy : "Check the node's GPUs, inside the job.";
}

static void suggest_for_no_device(const ru_devices *devices, char *remedy, size_t capacity) {
  char masks[RU_SENTENCES_SIZE / 2] = "";
  if (ru_append_masks(ru_backend, ru_environ(), masks, sizeof masks))
    ru_format(remedy, capacity, "Correct or unset what hides devices:%s.", masks);
  ru_explain_masks(ru_backend, ru_environ(), remedy, capacity);
  if (ru_backend->must_start_before_mpi && devices->order_remedy)
    ru_append(remedy, capacity,
              " The order may be the cause: MPI was started first, and %s can then find no "
              "device. %s",
              ru_backend->runtime, devices->order_remedy);
}

/* A device file that cannot be opened hides every device, whatever the masks say. So a mask is then
 * named only if it would hide them all by itself. */
static bool blame_device_file(ru_finding_id id, const ru_device_error *error, ru_text *seen,
                              char *remedy, size_t capacity) {
  bool found_none = error->fault == RU_FAULT_NO_DEVICE;
  bool is_unexplained =
      !error->cause && (error->fault == RU_FAULT_OTHER || error->fault == RU_FAULT_RUNTIME_DEAD);
  if (id != RU_NO_DEVICE || !(found_none || is_unexplained) ||
      !ru_explain_device_files(ru_backend, found_none, seen, remedy, capacity))
    return false;
  char explanation[RU_SENTENCES_SIZE / 2] = "";
  ru_explain_masks(ru_backend, ru_environ(), explanation, sizeof explanation);
  if (explanation[0]) {
    char masks[RU_SENTENCES_SIZE / 2] = "";
    ru_append_masks(ru_backend, ru_environ(), masks, sizeof masks);
    ru_append(remedy, capacity, " Correct or unset what hides devices:%s.%s", masks, explanation);
  }
  return true;
}

void ru_raise_device_error(const ru_devices *devices, ru_findings *findings, ru_finding_id id,
                           const char *what, const ru_device_error *error, const char *own_remedy) {
  char remedy[RU_SENTENCES_SIZE];
  RU_FORMAT(remedy, "%s", own_remedy ? own_remedy : usual_remedy(error));
  ru_text file = {""};
  if (!blame_device_file(id, error, &file, remedy, sizeof remedy) &&
      error->fault == RU_FAULT_NO_DEVICE)
    suggest_for_no_device(devices, remedy, sizeof remedy);
  if (devices->required && !ru_kokkos.uses_gpu)
    RU_APPEND(remedy, " RUNUP_GPU=optional goes on without a GPU.");
  ru_raise(findings, id, devices->required ? RUNUP_SEVERITY_ERROR : RUNUP_SEVERITY_WARNING, remedy,
           "%s: %s (%s).%s%s", what, error->cause ? error->cause : faults[error->fault].cause,
           error->fault == RU_FAULT_OLD_DRIVER ? devices->versions : error->text, file.text,
           devices->required ? ""
                             : " So runup gives no rank a GPU, unless some rank requires one.");
}
