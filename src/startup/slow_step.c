/* What to say about a step that outlasts RUNUP_TIMEOUT. */
#include "startup/steps.h"

#include "base/system.h"
#include "findings/log.h"
#include "guard/watchdog.h"

#include <unistd.h>

#define LOOK_FOR_STUCK_RANK "Look for a start-slow message from a rank that is stuck elsewhere. "

/* The first row that fits is used. */
static const struct {
  ru_callee callee;
  const char *call; /* the start of its name */
  const char *causes, *remedy;
} explanations[] = {
    {RU_CALLEE_GPU, "",
     "The likely cause is a GPU or driver that does not answer, or another process that holds it.",
     NULL},
    {RU_CALLEE_PROGRAM, "", "That is not runup's code.", "Attach a debugger to this rank."},
    {RU_CALLEE_LIBRARY, "hwloc",
     "The likely cause is a device or a file system that does not answer.",
     "Run lstopo on this node. HWLOC_XMLFILE substitutes a recorded topology."},
    {RU_CALLEE_LIBRARY, "",
     "The likely causes are a GPU that does not answer, kernels that are being compiled for it, or "
     "a slow file system.",
     "Attach a debugger to this rank, and check the node's GPUs."},
    {RU_CALLEE_RANKS, "MPI_Init",
     "It may only be waiting for a rank that is late, stuck or dead. Otherwise the likely cause is "
     "a launcher that does not fit this MPI, or a network that MPI cannot use.",
     LOOK_FOR_STUCK_RANK "If there is none, run a plain MPI program under this launcher line."},
    {RU_CALLEE_RANKS, "MPI_Comm_idup",
     "The likely cause is a rank that has not called runup_init, or runs without runup's hook "
     "library.",
     LOOK_FOR_STUCK_RANK "Every rank must call runup_init or have the hook, which mpirun preloads "
                         "on other nodes only with -x. runup_init_comm takes only some ranks."},
    {RU_CALLEE_RANKS, "", "It is probably waiting for a rank that is late, stuck or dead.",
     LOOK_FOR_STUCK_RANK "If there is none, check that all ranks make the same calls of runup."},
};

/* Only the watchdog's thread uses this while that runs. */
static int notice = -1;

static void print_slow(const ru_watch *watch, ru_call call) {
  int row = 0;
  while (explanations[row].callee != call.callee ||
         !ru_starts_with(call.name, explanations[row].call))
    row++;
  const char *advice = explanations[row].remedy;
  if (!advice)
    advice = ru_backend->advice[RU_ADVICE_INSPECT_GPUS];
  char seen[RU_SENTENCES_SIZE];
  char remedy[RU_SENTENCES_SIZE];
  RU_FORMAT(seen, "This step has taken over %g s, and is still in %s. %s %s", watch->seconds,
            call.name, explanations[row].causes,
            watch->ends_job ? "The job is being ended." : "runup goes on waiting.");
  RU_FORMAT(remedy, "%s If the machine is only slow, raise RUNUP_TIMEOUT.", advice ? advice : "");
  runup_severity severity = watch->ends_job ? RUNUP_SEVERITY_ERROR : RUNUP_SEVERITY_WARNING;
  ru_write_fatal_message(
      ru_lone_message(RU_START_SLOW, severity, watch->step, watch->rank, seen, remedy).text);
}

/* One stuck rank keeps all the others waiting, so only a few of those print. */
static void when_slow(const ru_watch *watch, ru_call call) {
  bool waits = call.callee == RU_CALLEE_RANKS;
  bool should_print = (!waits || ru_is_sampled_rank(watch->rank, watch->size)) &&
                      ru_is_first_on_node(watch->node_key, call.name, &notice);
  if (should_print)
    print_slow(watch, call);
  if (watch->ends_job)
    ru_exit_after(should_print && !waits ? 0.5 : 2);
}

void ru_watch_step(const ru_job *job) {
  const runup_options *options = &job->settings.options;
  ru_watchdog_watch((ru_watch){.seconds = options->timeout,
                               .when_slow = options->timeout > 0 ? when_slow : NULL,
                               .step = job->findings.step,
                               .rank = ru_job_rank(job),
                               .size = job->comm.size > 0 ? job->comm.size : job->launch.size,
                               .node_key = job->sibling_key,
                               .ends_job = options->exits_if_slow != 0});
}

void ru_watch_begin(const ru_job *job) {
  ru_watchdog_start();
  ru_watch_step(job);
}

void ru_watch_end(void) {
  ru_watchdog_stop();
  if (notice >= 0)
    close(notice);
  notice = -1;
}
