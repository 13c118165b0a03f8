#include "staging/layer.h"

#include "api/staging.h"
#include "base/system.h"
#include "findings/log.h"
#include "launcher/launcher.h"
#include "staging/lock.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>

static _Thread_local int pauses;
static _Thread_local bool is_inside;
static atomic_uint direct, direct_for_pool, unable, flags;
static bool precedes_mpi;

bool ru_layer_enter(bool by_profiling_name) {
  if (pauses > 0 || (by_profiling_name && is_inside))
    return false;
  is_inside = true;
  return true;
}

void ru_layer_leave(void) {
  is_inside = false;
}

bool runup_staging_is_effective(void) {
  return precedes_mpi;
}

void runup_staging_pause(bool paused) {
  pauses += paused ? 1 : -1;
}

void runup_staging_follow(const ru_staging_plan *plan) {
  direct = plan->direct;
  direct_for_pool = plan->direct_for_pool;
  unable = plan->unable;
  flags = plan->flags;
  ru_follow_thread_level();
}

ru_staging_plan ru_layer_plan(void) {
  return (ru_staging_plan){direct, direct_for_pool, unable, flags};
}

RU_NOT_INLINED bool ru_staging_fail(ru_staging_error *error, int code, const char *cause,
                                    const char *detail) {
  if (error->code == MPI_SUCCESS) {
    error->code = code;
    error->cause = cause;
    RU_FORMAT(error->detail, "%s", detail);
  }
  return false;
}

bool ru_staging_lacks_memory(ru_staging_error *error) {
  return ru_staging_fail(error, MPI_ERR_NO_MEM, "host memory has run out", "malloc");
}

static int world_rank(void) {
  int rank = ru_launch_read(ru_environ(), NULL).rank;
  int has_world = 0; /* a program may use sessions alone */
  if (PMPI_Initialized(&has_world) == MPI_SUCCESS && has_world)
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank > 0 ? rank : 0;
}

/* The ranks cannot agree on who prints. Each prints its own error, and one of a node a warning. */
static bool speaks(ru_finding_id id, runup_severity severity) {
  static atomic_bool has_spoken[RU_FINDING_COUNT][RUNUP_SEVERITY_ERROR + 1];
  if (has_spoken[id][severity] || atomic_exchange(&has_spoken[id][severity], true))
    return false;
  if (severity == RUNUP_SEVERITY_ERROR)
    return true;
  ru_launch launch = ru_launch_read(ru_environ(), NULL);
  int notice = -1; /* it stays open, since the node's other ranks may come to this later */
  return !(flags & RU_PLAN_IS_QUIET) &&
         (severity != RUNUP_SEVERITY_NOTE || ru_speaks_for_many(world_rank(), launch.size)) &&
         ru_is_first_on_node(ru_sibling_key(&launch), ru_finding_kinds[id].name, &notice);
}

static void print(ru_finding_id id, runup_severity severity, const char *call, const char *seen,
                  const char *remedy) {
  (void)fputs(ru_lone_message(id, severity, call, world_rank(), seen, remedy).text, stderr);
  (void)fflush(stderr);
  if (severity != RUNUP_SEVERITY_NOTE) /* the call that follows may end the job */
    ru_wait_until_stderr_is_read();
}

/* Behind MPI, no function of this library is ever called, so only its loading can tell the user.
 * The next PMPI_Send after this library is MPI's exactly if this library comes first. */
__attribute__((constructor)) static void check_link_order(void) {
  const void *next = dlsym(RTLD_NEXT, "PMPI_Send");
  precedes_mpi = next && next != dlsym(RTLD_DEFAULT, "PMPI_Send");
  /* `runup exec` loads the library privately, only to see that it can be loaded. */
  if (precedes_mpi || !dlsym(dlopen(NULL, RTLD_LAZY), "runup_staging_pause"))
    return;
  ru_launch launch = ru_launch_read(ru_environ(), NULL);
  int rank = launch.rank > 0 ? launch.rank : 0;
  if (ru_speaks_for_many(rank, launch.size))
    (void)fputs(ru_lone_message(RU_STAGING_FAILED, RUNUP_SEVERITY_WARNING, "load libraries", rank,
                                "The staging library was loaded after MPI's, so it stages nothing.",
                                "Link it into the program itself, ahead of MPI, or use `runup exec "
                                "--staging`.")
                    .text,
                stderr);
}

RU_NOT_INLINED void ru_print_staging_error(const char *call, const ru_staging_error *error) {
  if (!speaks(RU_STAGING_FAILED, RUNUP_SEVERITY_ERROR))
    return;
  char seen[RU_SENTENCES_SIZE];
  RU_FORMAT(seen, "A device buffer could not be staged: %s (%s). The call fails with an MPI error.",
            error->cause, error->detail);
  bool is_too_large = error->code == MPI_ERR_NO_MEM || error->code == MPI_ERR_COUNT;
  print(RU_STAGING_FAILED, RUNUP_SEVERITY_ERROR, call, seen,
        is_too_large
            ? "Keep fewer bytes in flight at once, give the job more host memory, or use an MPI "
              "that carries device buffers."
            : "Check that the buffer holds all that the count and the datatype describe, and that "
              "no earlier kernel has failed.");
}

void ru_print_unstaged_call(const char *call, bool is_refused) {
  runup_severity severity = is_refused ? RUNUP_SEVERITY_ERROR : RUNUP_SEVERITY_WARNING;
  if (!speaks(RU_DEVICE_MPI_UNSTAGED, severity))
    return;
  print(RU_DEVICE_MPI_UNSTAGED, severity, call,
        is_refused
            ? "This call cannot be staged, and the check has found that MPI cannot carry its "
              "device memory. It fails with an MPI error."
            : "This call cannot be staged, so MPI gets its device memory, which the check "
              "has not proven to work.",
        "Give this call host memory, or use an MPI that carries device buffers. "
        "RUNUP_CHECK_OPS=one-sided tries windows at the start.");
}

RU_NOT_INLINED void ru_print_staged_pool(const char *call) {
  if ((flags & RU_PLAN_NOTES_POOL) && speaks(RU_DEVICE_MPI_STAGED, RUNUP_SEVERITY_NOTE))
    print(RU_DEVICE_MPI_STAGED, RUNUP_SEVERITY_NOTE, call,
          "Buffers from the GPU runtime's pool are staged through pinned host memory, since the "
          "check has not tried such memory on every route.",
          "RUNUP_CHECK_POOL=all-routes tries it. Some MPI libraries abort on that.");
}

void ru_print_abandoned_receive(double seconds) {
  if (!speaks(RU_STAGING_FAILED, RUNUP_SEVERITY_WARNING))
    return;
  char seen[RU_SENTENCES_SIZE];
  RU_FORMAT(seen,
            "The program freed the request of a receive into device memory. No message has come "
            "within %g s of MPI_Finalize, and a later one will not reach the device.",
            seconds);
  print(RU_STAGING_FAILED, RUNUP_SEVERITY_WARNING, "MPI_Finalize", seen,
        "Wait for the receive, or cancel it before freeing it.");
}
