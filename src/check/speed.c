/* runup_measure: direct transfers against ones staged through pinned host memory. */
#include "check/routes.h"
#include "check/session.h"
#include "startup/lifecycle.h"
#include "util/agree.h"

#include <string.h>

enum { SMALL_BYTES = 8, SMALL_REPEATS = 100, LARGE_REPEATS = 20 };
enum { LARGE_BYTES = 2 << 20 }; /* the largest size that every check has tried */

typedef struct bench {
  ru_session session;
  runup_route route;
  void *device, *pinned; /* each has room to send and to receive */
  char error[RU_COMM_ERROR_SIZE];
} bench;

static void copy(bench *run, void *target, const void *source, size_t bytes) {
  ru_device_error error = {0};
  if (!ru_device_copy(target, source, bytes, &error) && !run->error[0])
    RU_FORMAT(run->error, "%s", error.text);
}

static void exchange(bench *run, ru_link link, size_t bytes, bool staged) {
  char *carrier = staged ? run->pinned : run->device;
  char error[RU_COMM_ERROR_SIZE];
  if (staged)
    copy(run, carrier, run->device, bytes);
  if (!ru_comm_exchange(link, &(ru_message){carrier, carrier + LARGE_BYTES, bytes}, 1, error))
    RU_FORMAT(run->error, "%s", error);
  if (staged)
    copy(run, (char *)run->device + LARGE_BYTES, carrier + LARGE_BYTES, bytes);
}

static void merge_slowest(const void *lower, void *higher, size_t bytes) {
  (void)bytes;
  if (*(const double *)lower > *(double *)higher)
    *(double *)higher = *(const double *)lower;
}

static double seconds_per_exchange(bench *run, size_t bytes, int repeats, bool staged) {
  const ru_job *job = run->session.job;
  ru_source source = {.on_host = staged, .memory = RUNUP_MEMORY_PLAIN};
  double slowest = 0;
  ru_link link;
  ru_session_announce(&run->session, source, (int)run->route, bytes);
  for (int round = 0; ru_route_link(&job->node, job->group, run->route, round, &link); round++) {
    ru_session_guard(&run->session, source, (int)run->route, link, bytes);
    exchange(run, link, bytes, staged); /* connects, registers, and waits for the peers */
    double began = ru_now();
    for (int i = 0; i < repeats; i++)
      exchange(run, link, bytes, staged);
    merge_slowest(&(double){(ru_now() - began) / repeats}, &slowest, sizeof slowest);
  }
  ru_outcome outcome = {.verdict = run->error[0] ? RUNUP_BROKEN : RUNUP_WORKS};
  RU_FORMAT(outcome.detail, "%s", run->error);
  outcome = ru_session_agree(&run->session, outcome);
  RU_FORMAT(run->error, "%s", outcome.detail);
  ru_comm_reduce(job->group, &slowest, sizeof slowest, merge_slowest);
  return slowest;
}

static runup_status measure(ru_job *job, runup_route route, runup_speed *speed) {
  bench run = {.route = route};
  ru_device_error error = {0};
  const size_t bytes = 2 * (size_t)LARGE_BYTES;
  ru_block block = {0};
  bool ready = ru_session_begin(&run.session, job, 0);
  ru_source source = {.memory = RUNUP_MEMORY_PLAIN, .keep = run.session.keeps_memory};
  ready = ready && ru_block_allocate(&block, source, bytes, &error) &&
          ru_device_allocate(RU_ALLOCATE_PINNED, bytes, &run.pinned, &error);
  run.device = block.allocation;
  if (ready) {
    memset(run.pinned, 0, bytes);
    copy(&run, run.device, run.pinned, bytes);
  }
  ready = ru_all(job->group, ready) && ready; /* no deadline: a late rank has not hung */
  if (ready) {
    speed->staged_latency = seconds_per_exchange(&run, SMALL_BYTES, SMALL_REPEATS, true);
    speed->staged_bandwidth =
        LARGE_BYTES / seconds_per_exchange(&run, LARGE_BYTES, LARGE_REPEATS, true);
  }
  const ru_outcome *plain = &job->answers.outcomes[RUNUP_MEMORY_PLAIN][route];
  if (ready && plain->verdict == RUNUP_WORKS) {
    speed->direct_latency = seconds_per_exchange(&run, SMALL_BYTES, SMALL_REPEATS, false);
    speed->direct_bandwidth =
        LARGE_BYTES / seconds_per_exchange(&run, LARGE_BYTES, LARGE_REPEATS, false);
  }
  if (run.pinned)
    ru_device_release(RU_ALLOCATE_PINNED, run.pinned);
  ru_block_release(&block);
  ru_session_end(&run.session);
  if (!ready)
    return ru_fail(RUNUP_ERR_MEMORY, "runup_measure: a rank has no memory for the buffers.");
  return run.error[0] ? ru_fail(RUNUP_ERR_MPI, "runup_measure: %s.", run.error) : RUNUP_OK;
}

runup_status runup_measure(runup_route route, runup_speed *speed) {
  ru_job *job = ru_job_for_collective("runup_measure", false);
  if (!job)
    return RUNUP_ERR_STATE;
  bool valid = speed && speed->size >= sizeof speed->size && (unsigned)route < RUNUP_ROUTE_GROUP;
  if (ru_common_bits(job->group, valid ? 1U << route : 0) == 0 || !valid)
    return ru_fail(RUNUP_ERR_ARGUMENT,
                   "runup_measure: every rank must give the same point-to-point route, and a "
                   "struct that starts from RUNUP_SPEED_INIT.");
  runup_speed ours = {.size = speed->size};
  runup_status status = RUNUP_OK;
  if (RUNUP_HAVE_MPI && job->binding.ordinal >= 0 && ru_route_exists(&job->node, route))
    status = measure(job, route, &ours);
  memcpy(speed, &ours, speed->size < sizeof ours ? speed->size : sizeof ours);
  return status;
}
