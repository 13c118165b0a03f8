/* Ranks without a GPU, in a job where others may have one. */
#include "startup/steps.h"

bool ru_abstains(const ru_job *job) {
  runup_gpu_mode mode = job->settings.options.gpu;
  return mode == RUNUP_GPU_OFF || (mode == RUNUP_GPU_OPTIONAL && !ru_is_gpu_build());
}

void ru_settle_who_has_gpus(ru_job *job) {
  enum { HAS_ONE = 1, REQUIRES_ONE = 2, FOUND_NONE = 4, ABSTAINS = 8 };
  ru_binding *binding = &job->placement.binding;
  unsigned any = job->devices.required ? REQUIRES_ONE : 0;
  if (binding->ordinal >= 0)
    any |= HAS_ONE;
  else
    any |= ru_abstains(job) ? ABSTAINS : FOUND_NONE;
  ru_comm_reduce(job->comm, &any, sizeof any, RU_OR_BYTES);

  if ((any & FOUND_NONE) && !(any & REQUIRES_ONE)) {
    *binding = (ru_binding){.ordinal = -1, .by_launcher = binding->by_launcher};
    return;
  }
  job->has_host_ranks = (any & HAS_ONE) && (any & (FOUND_NONE | ABSTAINS));
  if (!job->has_host_ranks)
    return;
  if (ru_abstains(job))
    ru_raise(&job->findings, RU_HOST_RANKS, RUNUP_SEVERITY_NOTE,
             "If all ranks were meant to be alike, give them one build and one RUNUP_GPU. Open "
             "MPI's mpirun passes a variable to other nodes only with -x NAME.",
             "Some ranks use no GPU (%s), and get host buffers. The others share out the GPUs, and "
             "device buffers are tried only among those.",
             ru_is_gpu_build() ? "RUNUP_GPU is off" : "their runup has no GPU back end");
  job->gpu_ranks = ru_comm_split(job->comm, binding->ordinal >= 0 ? 0 : -1);
  if (binding->ordinal >= 0)
    ru_node_form(&job->gpu_node, job->gpu_ranks, job->comm, &job->findings);
}
