/* The part of the audit that concerns devices which are refused, left out, idle or entered twice.
 */
#include "placement/audit.h"

#include "placement/offers.h"
#include "placement/planning.h"
#include "startup/gpu.h"

/* Only the node's seats can tell a clash within the job from another job's process. */
static void explain_refusal(ru_job *job) {
  int ordinal = job->placement.refused;
  const ru_device *device = &job->gpu.devices[ordinal];
  ru_rank_set claimants = ru_claimants_of(job, ordinal);
  char ranks[RU_RANK_SET_TEXT_SIZE];
  ru_rank_set_format(&claimants, ranks);
  char what[RU_SENTENCES_SIZE / 2];
  RU_FORMAT(what, "Device %d (%s) ", ordinal, device->pci);
  const char *remedy = NULL;
  if (job->placement.refusal.fault != RU_FAULT_UNAVAILABLE || device->mode == RU_MODE_SHARED) {
    RU_APPEND(what, "cannot be used");
  } else if (device->mode == RU_MODE_PROHIBITED) {
    RU_APPEND(what, "is in prohibited mode, and admits no process");
    remedy = "Use another device, or ask the administrator to change its compute mode.";
  } else if (claimants.count > 1) {
    RU_APPEND(what, "is in exclusive-process mode, and ranks %s of this job all want it", ranks);
    remedy = "Run one rank for each device, or share the device through MPS.";
  } else {
    RU_APPEND(what, "is in exclusive-process mode, and held by a process outside this job");
    remedy = "Find that process with nvidia-smi, or leave the device out of CUDA_VISIBLE_DEVICES.";
  }
  ru_gpu_raise(job, RU_DEVICE_UNAVAILABLE, what, &job->placement.refusal, remedy);
}

static void suggest_mask(const ru_job *job, char *remedy, size_t capacity) {
  char masks[RU_SENTENCES_SIZE / 2] = "";
  if (ru_append_masks(masks, sizeof masks)) {
    ru_format(remedy, capacity, "Take it out of%s.", masks);
    return;
  }
  const ru_ordinals *usable = &job->placement.usable;
  ru_format(remedy, capacity, "Hide it from MPI and other libraries too: %s=", ru_backend.masks[0]);
  for (int i = 0; i < usable->count; i++)
    ru_append(remedy, capacity, "%s%d", i ? "," : "", usable->at[i]);
}

static void note_passed_over(ru_job *job) {
  const ru_ordinals *usable = &job->placement.usable;
  for (int ordinal = 0, next = 0; job->request.allowed.count == 0 && ordinal < job->gpu.count;
       ordinal++) {
    const ru_device *device = &job->gpu.devices[ordinal];
    if (next < usable->count && usable->at[next] == ordinal) {
      next++;
    } else if (ordinal != job->binding.ordinal) {
      char remedy[RU_SENTENCES_SIZE];
      suggest_mask(job, remedy, sizeof remedy);
      ru_raise(&job->findings, RU_DEVICE_PASSED_OVER, RUNUP_SEVERITY_NOTE, remedy,
               "Device %d (%s, %s) is passed over: it is %s.", ordinal, device->name,
               device->architecture,
               ru_is_desktop_apu(device) ? "the processor's integrated GPU, which can hang a job "
                                           "of several ranks"
                                         : "in prohibited mode");
    }
  }
}

/* A small job on a large node is healthy, so this is told only to those who ask for a report. */
static void note_idle(ru_job *job) {
  if (job->settings.options.report < RUNUP_REPORT_SUMMARY || ru_job_shares_node(job))
    return;
  const ru_ordinals *usable = &job->placement.usable;
  char idle[RU_SENTENCES_SIZE / 4] = "";
  int count = 0;
  for (int i = 0; i < usable->count; i++)
    if (usable->at[i] < job->gpu.count && ru_claimants_of(job, usable->at[i]).count == 0)
      RU_APPEND(idle, "%s%d", count++ ? "," : "", usable->at[i]);
  if (count > 0)
    ru_raise(&job->findings, RU_DEVICE_IDLE, RUNUP_SEVERITY_NOTE,
             job->node.group.size < usable->count
                 ? "Start one rank for each GPU, or ask for fewer GPUs."
                 : "Let runup choose the devices, with all of them visible to each rank.",
             "No rank uses device%s %s, of the %d that this rank may use.", count == 1 ? "" : "s",
             idle, usable->count);
}

static void warn_of_stray_contexts(ru_job *job) {
  char strays[RU_SENTENCES_SIZE / 4] = "";
  int count = 0;
  for (int ordinal = 0; ordinal < job->gpu.count; ordinal++)
    if (ordinal != job->binding.ordinal && !job->gpu.had_context[ordinal] &&
        ru_device_has_context(ordinal))
      RU_APPEND(strays, "%s%d", count++ ? "," : "", ordinal);
  if (count > 0)
    ru_raise(&job->findings, RU_STRAY_CONTEXT, RUNUP_SEVERITY_WARNING,
             job->binding.before_mpi
                 ? "Show each rank only its own device, or turn off MPI's GPU support."
                 : "Bind before MPI_Init: use RUNUP_ORDER=gpu-first, with a known launcher.",
             "MPI_Init made a context on device%s %s, but the rank's is device %d. Each takes "
             "memory there, and blocks an exclusive device.",
             count == 1 ? "" : "s", strays, job->binding.ordinal);
}

static void warn_without_xnack(ru_job *job, const ru_device *device) {
  if (job->settings.options.needs_host_access &&
      ru_span_is(ru_trim(ru_device_xnack(device, ru_environ())), "off"))
    ru_raise(&job->findings, RU_XNACK_OFF, RUNUP_SEVERITY_WARNING,
             "Set HSA_XNACK=1. If it is set, the node's kernel or GPU does not offer it.",
             "The program's kernels use ordinary host memory, but XNACK is off on device %d (%s).",
             job->binding.ordinal, device->architecture);
}

void ru_audit_other_devices(ru_job *job) {
  if (job->placement.refused >= 0)
    explain_refusal(job);
  if (!ru_job_device(job))
    return;
  note_passed_over(job);
  note_idle(job);
  warn_of_stray_contexts(job);
  warn_without_xnack(job, ru_job_device(job));
}
