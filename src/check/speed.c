/* runup_measure: direct transfers against ones staged through pinned host memory. */
#include "check/check.h"

#include "base/error.h"
#include "check/speed_collapse.h"
#include "check/trials/routes.h"
#include "check/trials/session.h"

#include <string.h>
#include <sys/param.h>

enum { SMALL_BYTES = RU_SMALL_TIMED_BYTES, SMALL_REPEATS = 100 };
enum { LARGE_BYTES = RU_LARGE_TIMED_BYTES, LARGE_REPEATS = 20 };

typedef struct bench {
  ru_session session;
  int path;
  ru_block block;
  void *device, *pinned; /* each has room to send and to receive */
  char error[RU_COMM_ERROR_SIZE];
} bench;

static void copy(bench *run, void *target, const void *source, size_t bytes) {
  ru_device_error error = {0};
  if (!ru_device_copy(target, source, bytes, &error) && !run->error[0])
    RU_FORMAT(run->error, "%s", error.text);
}

static void exchange(bench *run, ru_link link, size_t bytes, bool staged) {
  char *buffer = staged ? run->pinned : run->device;
  char error[RU_COMM_ERROR_SIZE];
  if (staged)
    copy(run, buffer, run->device, bytes);
  if (!ru_comm_exchange(link, &(ru_message){buffer, buffer + LARGE_BYTES, bytes}, 1, error))
    RU_FORMAT(run->error, "%s", error);
  if (staged)
    copy(run, (char *)run->device + LARGE_BYTES, buffer + LARGE_BYTES, bytes);
}

static double seconds_per_exchange(bench *run, size_t bytes, int repeats, bool staged) {
  const ru_check_input *in = run->session.in;
  ru_block block = staged ? (ru_block){.source.on_host = true} : run->block;
  double slowest = 0;
  ru_link link;
  ru_session_announce(&run->session, block.source, run->path, bytes);
  for (int round = 0; ru_route_link(in->node, in->job, ru_paths[run->path].route, round, &link);
       round++) {
    ru_session_guard(&run->session, &block, run->path, link, bytes);
    if (staged)
      ru_session_allow_slow_peers(&run->session);
    exchange(run, link, bytes, staged); /* connects, registers, and waits for the peers */
    double began = ru_now();
    for (int i = 0; i < repeats; i++)
      exchange(run, link, bytes, staged);
    double seconds = (ru_now() - began) / repeats;
    slowest = MAX(slowest, seconds);
  }
  ru_outcome outcome = {.verdict = run->error[0] ? RUNUP_BROKEN : RUNUP_WORKS,
                        .most_seconds = slowest};
  RU_FORMAT(outcome.detail, "%s", run->error);
  outcome = ru_session_agree(&run->session, outcome);
  RU_FORMAT(run->error, "%s", outcome.detail);
  return outcome.most_seconds;
}

/* What every rank returns. */
typedef struct measurement {
  runup_speed speed;
  bool lacks_memory;
  char error[RU_COMM_ERROR_SIZE];
} measurement;

static void measure(const ru_check_input *in, const ru_check_results *results, runup_route route,
                    measurement *found) {
  runup_speed *speed = &found->speed;
  bench run = {.path = (int)route};
  ru_device_error error = {0};
  const size_t bytes = 2 * (size_t)LARGE_BYTES;
  ru_session_begin(&run.session, in, results);
  ru_source source = {.memory = RUNUP_MEMORY_PLAIN, .keep = run.session.keeps_memory};
  bool ready = ru_block_allocate(&run.block, source, bytes, &error) &&
               ru_device_allocate(RU_ALLOCATE_PINNED, bytes, &run.pinned, &error);
  run.device = run.block.allocation;
  if (ready) {
    memset(run.pinned, 0, bytes);
    copy(&run, run.device, run.pinned, bytes);
  }
  ready = ru_all(in->gpu_ranks, ready) && ready; /* no deadline: a late rank has not hung */
  if (ready) {
    speed->staged_latency = seconds_per_exchange(&run, SMALL_BYTES, SMALL_REPEATS, true);
    speed->staged_bandwidth =
        LARGE_BYTES / seconds_per_exchange(&run, LARGE_BYTES, LARGE_REPEATS, true);
  }
  if (ready && results->outcomes[RUNUP_MEMORY_PLAIN][run.path].verdict == RUNUP_WORKS) {
    speed->direct_latency = seconds_per_exchange(&run, SMALL_BYTES, SMALL_REPEATS, false);
    speed->direct_bandwidth =
        LARGE_BYTES / seconds_per_exchange(&run, LARGE_BYTES, LARGE_REPEATS, false);
  }
  if (run.pinned)
    ru_device_release(RU_ALLOCATE_PINNED, run.pinned);
  ru_block_release(&run.block);
  ru_session_end(&run.session);
  found->lacks_memory = !ready;
  RU_FORMAT(found->error, "%s", run.error);
}

runup_status ru_measure_route(const ru_check_input *in, const ru_check_results *results,
                              runup_route route, runup_speed *speed) {
  measurement found = {0};
  if (RUNUP_HAVE_MPI && in->device >= 0 && ru_route_exists(in->node, route))
    measure(in, results, route, &found);
  ru_tell_host_ranks(in, &found, sizeof found);
  found.speed.size = speed->size;
  *speed = found.speed;
  if (found.lacks_memory)
    return ru_fail(RUNUP_ERR_MEMORY, "runup_measure: a rank has no memory for the buffers.");
  return found.error[0] ? ru_fail(RUNUP_ERR_MPI, "runup_measure: %s.", found.error) : RUNUP_OK;
}

typedef struct repeat {
  const ru_check_input *in;
  const ru_check_results *results;
  runup_route route;
} repeat;

static bool measure_again(void *context, runup_speed *speed) {
  const repeat *wanted = context;
  return ru_measure_route(wanted->in, wanted->results, wanted->route, speed) == RUNUP_OK;
}

void ru_compare_speeds(const ru_check_input *in, const ru_check_results *results,
                       runup_speed *earlier, runup_speed *now) {
  char seen[RU_SENTENCES_SIZE] = "";
  ru_comm_broadcast(in->job, 0, earlier, RUNUP_ROUTE_GROUP * sizeof *earlier);
  for (runup_route route = 0; route < RUNUP_ROUTE_GROUP; route++) {
    ru_text collapse = ru_confirm_collapse(&earlier[route], &now[route], measure_again,
                                           &(repeat){in, results, route});
    if (collapse.text[0])
      RU_APPEND(seen, " On the route %s, %s.", ru_paths[route].name, collapse.text);
  }
  if (seen[0])
    ru_raise(in->findings, RU_SPEED_COLLAPSED, RUNUP_SEVERITY_WARNING,
             "Look at what else has changed, and for other jobs on these nodes or their network.",
             "Two measurements were far slower than the earlier report.%s", seen);
}
