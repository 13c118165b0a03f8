/* runup_check. */
#include "startup/lifecycle.h"
#include "startup/sequence.h"
#include "util/sized.h"

runup_status runup_check(const runup_check_options *options) {
  ru_job *job = ru_job_for_collective("runup_check", false);
  if (!job)
    return RUNUP_ERR_STATE;
  runup_check_options ours;
  ru_check_request request = {0};
  job->findings.step = ru_step_name(RU_STEP_CHECK);
  /* Held like any other error, since the other ranks may have passed good options. */
  if (!ru_read_sized(&ours, sizeof ours, options) || ours.check_ops > RU_ALL_OPS ||
      !ru_allocator_read(&request.allocator, ours.allocator))
    ru_raise(&job->findings, RU_BAD_SETTING, RUNUP_SEVERITY_ERROR,
             "Start from RUNUP_CHECK_OPTIONS_INIT and RUNUP_ALLOCATOR_INIT, and set both allocate "
             "and release.",
             "The options of runup_check have a bad size, operation or allocator.");
  request.ops = ours.check_ops & RU_ALL_OPS;
  request.deep = ours.deep != 0;
  ru_sequence_check(job, &request);
  return ru_conclude(job);
}
