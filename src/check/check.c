#include "check/check.h"

#include "check/run.h"
#include "check/staging_decision.h"
#include "runtime/kokkos.h"

#include <string.h>

static void answer_unchecked(ru_run *run, const ru_check_input *in) {
  static const char *const reasons[] = {
      [RUNUP_DEVICE_MPI_LATER] = "the check is left to runup_check",
      [RUNUP_DEVICE_MPI_ASSUME] = "they are assumed to work (RUNUP_DEVICE_MPI=assume)",
      [RUNUP_DEVICE_MPI_OFF] = "they are switched off (RUNUP_DEVICE_MPI=off)"};
  const ru_settings *settings = in->settings;
  ru_check_results *results = &run->results;
  ru_comm_merge(in->gpu_ranks, &run->config, sizeof run->config, ru_merge_configs);
  results->claim = run->config.claim;
  RU_FORMAT(results->reason, "%s", reasons[settings->options.device_mpi]);
  results->plain_is_usable = settings->options.device_mpi == RUNUP_DEVICE_MPI_ASSUME;
  if (results->plain_is_usable) {
    results->capabilities = ru_capabilities_of_ops(run->config.ops);
    results->staging = (ru_staging_plan){.is_assumed = true};
    run->config.staging_ops = 0;
  } else if (run->config.staging_ops && settings->options.device_mpi == RUNUP_DEVICE_MPI_OFF) {
    ru_raise(in->findings, RU_DEVICE_MPI_STAGED, RUNUP_SEVERITY_NOTE,
             "Without RUNUP_DEVICE_MPI=off, the calls that pass the check go straight to MPI.",
             RU_STAGED_IN "every call. The check is switched off (RUNUP_DEVICE_MPI=off).");
  } else if (settings->program_requires_device_mpi && !run->config.staging_ops) {
    ru_raise(in->findings, RU_DEVICE_MPI_UNTESTED, RUNUP_SEVERITY_WARNING,
             settings->remedy[0] ? settings->remedy : "Unset RUNUP_DEVICE_MPI.",
             "The program requires device buffers, and may send them although %s.",
             results->reason);
  }
}

/* The program's allocator says nothing of Kokkos's memory, which is plain or from a pool. */
static bool kokkos_memory_is_usable(const ru_run *run, runup_device_mpi_mode mode) {
  const ru_check_results *results = &run->results;
  if (run->allocator_is_kokkos)
    return results->verdict == RUNUP_WORKS;
  if (!ru_kokkos.uses_pool || mode == RUNUP_DEVICE_MPI_ASSUME)
    return results->plain_is_usable;
  for (int path = 0; path < RU_PATH_COUNT; path++)
    if (ru_is_p2p(path) && results->outcomes[RUNUP_MEMORY_PLAIN][path].verdict !=
                               results->outcomes[RUNUP_MEMORY_POOL][path].verdict)
      return false;
  return results->plain_is_usable;
}

static void answer_without_gpu(const ru_check_input *in, ru_check_results *results) {
  RU_FORMAT(results->reason, "%s",
            RUNUP_HAVE_MPI ? "no rank was given a GPU" : "this build has no MPI");
  if (in->settings->options.device_mpi == RUNUP_DEVICE_MPI_REQUIRE)
    ru_raise(in->findings, RU_DEVICE_MPI_UNTESTED, RUNUP_SEVERITY_ERROR,
             "Run with MPI and GPUs, or set RUNUP_DEVICE_MPI=auto.",
             "Device buffers are required, but %s.", results->reason);
}

void ru_tell_host_ranks(const ru_check_input *in, void *record, size_t bytes) {
  if (in->has_host_ranks)
    ru_comm_broadcast(in->job, ru_largest(in->job, in->device >= 0 ? in->job.rank : 0), record,
                      bytes);
}

void ru_check_device_buffers(const ru_check_input *in, const ru_check_request *request,
                             ru_check_results *results) {
  runup_device_mpi_mode mode = in->settings->options.device_mpi;
  static ru_run run; /* too large for a small stack, and a process has one check at a time */
  memset(&run, 0, sizeof run);
  if (in->device >= 0 && RUNUP_HAVE_MPI) {
    run.config = ru_check_config_of(in, request);
    if (mode == RUNUP_DEVICE_MPI_OFF || mode == RUNUP_DEVICE_MPI_ASSUME ||
        (mode == RUNUP_DEVICE_MPI_LATER && request->in_init))
      answer_unchecked(&run, in);
    else
      ru_run_check(&run, in, request);
    run.results.capabilities |= (unsigned)kokkos_memory_is_usable(&run, mode)
                                << RUNUP_CAP_KOKKOS_DEVICE_MPI;
    run.results.capabilities |= (unsigned)(run.config.staging_ops != 0) << RUNUP_CAP_DEVICE_STAGING;
  } else if (!in->has_host_ranks) {
    answer_without_gpu(in, &run.results);
  }
  ru_tell_host_ranks(in, &run.results, sizeof run.results);
  *results = run.results;
  results->staging.device = in->device;
  results->staging.is_quiet = in->settings->options.report == RUNUP_REPORT_OFF;
}
