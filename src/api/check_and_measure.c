/* runup_check and runup_measure, and what doctor adds to them. */
#include "api/lifecycle.h"

#include "api/own_tools.h"
#include "base/sized.h"

#include <string.h>

runup_status runup_check(const runup_check_options *options) {
  ru_job *job = ru_begin_transfers(__func__);
  if (!job)
    return RUNUP_ERR_STATE;
  runup_check_options ours;
  ru_check_request request = {0};
  /* Raised and not returned, since the other ranks may have passed good options, and would wait. */
  if (!ru_read_sized(&ours, sizeof ours, options) || ours.check_ops > RU_ALL_OPS ||
      !ru_allocator_read(&request.allocator, ours.allocator))
    ru_raise(&job->findings, RU_BAD_SETTING, RUNUP_SEVERITY_ERROR,
             "Start from RUNUP_CHECK_OPTIONS_INIT and RUNUP_ALLOCATOR_INIT, and set both allocate "
             "and release.",
             "The options of runup_check have a bad size, operation or allocator.");
  request.ops = ours.check_ops & RU_ALL_OPS;
  request.deep = ours.deep != 0;
  ru_sequence_check(job, &request);
  return ru_end_transfers(ru_conclude(job));
}

runup_status runup_tool_check_mixed_pairs(void) {
  ru_job *job = ru_begin_transfers(__func__);
  if (!job)
    return RUNUP_ERR_STATE;
  ru_sequence_check_mixed_pairs(job);
  return ru_end_transfers(ru_conclude(job));
}

static runup_status measure(ru_job *job, runup_route route, runup_speed *speed) {
  bool valid = speed && speed->size >= sizeof speed->size && (unsigned)route < RUNUP_ROUTE_GROUP;
  if (ru_common_bits(job->comm, valid ? 1U << route : 0) == 0 || !valid)
    return ru_fail(RUNUP_ERR_ARGUMENT,
                   "runup_measure: every rank must give the same point-to-point route, and a "
                   "struct that starts from RUNUP_SPEED_INIT.");
  runup_speed ours = {.size = speed->size};
  ru_check_input in = ru_job_check_input(job);
  runup_status status = ru_measure_route(&in, &job->results, route, &ours);
  memcpy(speed, &ours, speed->size < sizeof ours ? speed->size : sizeof ours);
  return status;
}

runup_status runup_measure(runup_route route, runup_speed *speed) {
  ru_job *job = ru_begin_transfers(__func__);
  return job ? ru_end_transfers(measure(job, route, speed)) : RUNUP_ERR_STATE;
}

runup_status runup_tool_compare_speeds(runup_speed *earlier, runup_speed *now) {
  ru_job *job = ru_begin_transfers(__func__);
  if (!job)
    return RUNUP_ERR_STATE;
  ru_sequence_compare_speeds(job, earlier, now);
  return ru_end_transfers(ru_conclude(job));
}
