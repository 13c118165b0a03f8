#include "staging/messages.h"

#include "base/system.h"
#include "findings/log.h"
#include "launcher/launcher.h"
#include "settings/table.h"
#include "staging/layer.h"

#include <stdatomic.h>
#include <stdio.h>

int ru_world_rank(void) {
  int rank = ru_launch_read(ru_environ(), NULL).rank;
  if (ru_has_world())
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank > 0 ? rank : 0;
}

ru_text ru_rounded_size(int64_t bytes) {
  int64_t unit = 1;
  while (bytes / unit >= 10240)
    unit *= 1024;
  return ru_size_to_text((size_t)((bytes + (unit / 2)) / unit * unit));
}

static bool is_first_on_node(const char *subject) {
  ru_launch launch = ru_launch_read(ru_environ(), NULL);
  int notice = -1; /* it stays open, since the node's other ranks may come to this later */
  return ru_is_first_on_node(ru_sibling_key(&launch), subject, &notice);
}

/* The ranks cannot agree on who prints. Each prints its own error, and one of a node a warning. */
static bool should_print(ru_finding_id id, runup_severity severity) {
  static atomic_bool has_printed[RU_FINDING_COUNT][RUNUP_SEVERITY_ERROR + 1];
  if (has_printed[id][severity] || atomic_exchange(&has_printed[id][severity], true))
    return false;
  if (severity == RUNUP_SEVERITY_ERROR)
    return true;
  int size = ru_launch_read(ru_environ(), NULL).size;
  return !ru_current_plan()->check.is_quiet &&
         (severity != RUNUP_SEVERITY_NOTE || ru_is_sampled_rank(ru_world_rank(), size)) &&
         is_first_on_node(ru_finding_kinds[id].name);
}

static void write_finding(ru_finding_id id, runup_severity severity, const char *call,
                          const char *seen, const char *remedy) {
  (void)fputs(ru_lone_message(id, severity, call, ru_world_rank(), seen, remedy).text, stderr);
  (void)fflush(stderr);
  if (severity != RUNUP_SEVERITY_NOTE) /* the call that follows may end the job */
    ru_wait_until_stderr_is_read();
}

static void print(ru_finding_id id, runup_severity severity, const char *call, const char *seen,
                  const char *remedy) {
  if (should_print(id, severity))
    write_finding(id, severity, call, seen, remedy);
}

int ru_report_staging_error(const char *call, const ru_staging_error *error) {
  if (error->code == MPI_SUCCESS)
    return MPI_SUCCESS;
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
  return error->code;
}

void ru_print_unstaged_call(const char *call, bool is_refused) {
  print(RU_DEVICE_MPI_UNSTAGED, is_refused ? RUNUP_SEVERITY_ERROR : RUNUP_SEVERITY_WARNING, call,
        is_refused
            ? "This call cannot be staged, and the check has found that MPI cannot carry its "
              "device memory. It fails with an MPI error."
            : "This call cannot be staged, so MPI gets its device memory, which the check "
              "has not proven to work.",
        "Give this call host memory, or use an MPI that carries device buffers. "
        "For one-sided calls, RUNUP_CHECK_OPS=collectives,one-sided tries them at start-up.");
}

void ru_print_untried_memory(const char *call, bool is_from_pool) {
  if (is_from_pool)
    print(RU_DEVICE_MPI_STAGED, RUNUP_SEVERITY_NOTE, call,
          "Buffers from the GPU runtime's pool are staged through pinned host memory, since the "
          "check has not tried such memory in every kind of message.",
          "RUNUP_CHECK_POOL=all-routes tries it. Some MPI libraries abort on that.");
  else
    print(RU_DEVICE_MPI_STAGED, RUNUP_SEVERITY_NOTE, call,
          "Buffers that the check has not tried are staged through pinned host memory: those on "
          "another device or in another context, those from after a reset of the device, and "
          "those from the virtual memory calls.",
          "Use plain memory of the rank's own device, with a current driver. "
          "RUNUP_DEVICE_MPI=assume stages nothing.");
}

void ru_print_slow_staging(const char *seen, const char *remedy) {
  print(RU_STAGING_SLOW, RUNUP_SEVERITY_NOTE, "end MPI", seen, remedy);
}

void ru_print_race(const char *call, const char *seen, const char *remedy, const char *place) {
  if (is_first_on_node(place))
    write_finding(RU_DEVICE_RACE, RUNUP_SEVERITY_WARNING, call, seen, remedy);
}

void ru_print_endless_kernel(const char *call) {
  print(RU_DEVICE_RACE, RUNUP_SEVERITY_NOTE, call,
        "The GPU has not finished its work within RUNUP_TIMEOUT, so this rank looks for no more "
        "races. A kernel may be waiting for a message.",
        "If the kernels are only long, raise RUNUP_TIMEOUT.");
}

void ru_print_bad_setting(const char *name) {
  char seen[RU_SENTENCES_SIZE];
  char remedy[RU_SENTENCES_SIZE];
  RU_FORMAT_PRINTABLE(seen, "%s is \"%.*s\", which is not one of its values. It is ignored.", name,
                      RU_QUOTE(ru_trim(ru_env_value(ru_environ(), name))));
  RU_FORMAT(remedy, "%s takes: %s.", name, ru_setting_named(name)->about.values);
  print(RU_BAD_SETTING, RUNUP_SEVERITY_WARNING, "start MPI", seen, remedy);
}

void ru_print_wrong_link_order(void) {
  ru_launch launch = ru_launch_read(ru_environ(), NULL);
  int rank = launch.rank > 0 ? launch.rank : 0;
  if (ru_is_sampled_rank(rank, launch.size))
    (void)fputs(
        ru_lone_message(RU_STAGING_FAILED, RUNUP_SEVERITY_WARNING, "load libraries", rank,
                        "The staging library was loaded after MPI's, so it stages nothing.",
                        "Link it into the program itself, ahead of MPI, or use `runup stage`.")
            .text,
        stderr);
}
